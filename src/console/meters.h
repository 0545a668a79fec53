/* The console's panels. Each draws what the feed holds into an area of any size. */
#pragma once

#include "console/feed.h"
#include "console/paint.h"

/* Pictures */
void meter_level(const struct feed *feed, struct area area);
void meter_cup(const struct feed *feed, struct area area);
void meter_wave_chart(const struct feed *feed, struct area area);
void meter_tilt_chart(const struct feed *feed, struct area area);

/* Tables */
void meter_banner(const struct feed *feed, struct area area);
void meter_readings(const struct feed *feed, struct area area);
void meter_joints(const struct feed *feed, struct area area);
void meter_events(const struct feed *feed, struct area area);
void meter_trials(const struct feed *feed, struct area area);
