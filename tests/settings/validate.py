"""Usage: validate.py SCHEMA FILE... Prints a line for each YAML file that breaks the schema."""
import json
import sys
from pathlib import Path

import jsonschema
import yaml

# Editors read YAML 1.2, in which a key such as `on` is a word.
for letter in "oOyYnN":
    yaml.SafeLoader.yaml_implicit_resolvers[letter] = [
        rule for rule in yaml.SafeLoader.yaml_implicit_resolvers[letter] if "bool" not in rule[0]]

schema = json.loads(Path(sys.argv[1]).read_text())
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
status = 0
for name in sys.argv[2:]:
    errors = validator.iter_errors(yaml.safe_load(Path(name).read_text()))
    error = jsonschema.exceptions.best_match(errors)
    if error:
        print(name, error.message)
        status = 1
sys.exit(status)
