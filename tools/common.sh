# shellcheck shell=bash disable=SC2034
# What the scripts beside this one share: Debian's packages, and how to install them and build.

libraries=(libserialport-dev libmodbus-dev libncurses-dev libyaml-dev libjansson-dev zlib1g-dev
           libexpat1-dev libcsv-dev liblapacke-dev libblas-dev liblapack-dev libblis4-serial
           libcminpack-dev libsystemd-dev libsmartcols-dev libstb-dev)
build_packages=(gcc libc6-dev cmake ninja-build pkgconf "${libraries[@]}")

# Installs those of the packages that are missing, and says so first.
need() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so nothing is installed for you. Its packages would be: $*"
        return
    fi
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
            exit 2
        fi
    fi
    echo "Installing with apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build FOLDER TARGET [CMAKE-OPTION...]. Prints the compiler's output only if it fails.
build() {
    local folder=$1 target=$2 output
    shift 2
    echo "Building in $folder/"
    output=$(CMAKE_GENERATOR=Ninja cmake -B "$folder" "$@" 2>&1 &&
        cmake --build "$folder" --parallel "$(nproc)" --target "$target" 2>&1) && return
    grep -v '^\[[0-9]*/[0-9]*\]' <<<"$output" >&2
    exit 1
}
