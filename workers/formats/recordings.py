"""How a recording and its track are told among dropped files, before anything is sent.

The browser is given these same patterns, so they keep to what JavaScript reads too.
"""

HEAD_BYTES = 16_384
# Each sign is looked for in the head of a text file, in any letter case.
TRACK_SIGN = r"<(\w+:)?trkpt[\s>][\s\S]{0,400}?time>|\$(G[A-Z]|BD)(RMC|GGA),"
LOG_SIGN = r"gyr|angular.?vel|(^|[^a-z])(g|w|gy)_?z([^a-z]|$)"
# A table with these and no sign of a log is a track, if its name says so or is the recording's.
FIXES_SIGN = r"(^|[^a-z])lat(itude)?[^a-z]"
SIGNS = {"track": TRACK_SIGN, "log": LOG_SIGN, "fixes": FIXES_SIGN}
TRACK_NAME = r"track|gps|gnss|location"
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".log", ".dat", ".gpx", ".nmea", ".nma", "")
SOUND_SUFFIXES = (".wav", ".flac", ".m4a", ".mp3", ".ogg", ".aac", ".uff", ".unv", ".uff58")
# A phone app's export, once unzipped. The gyroscope's file comes first and stands for the rest.
PHONE_FILES = (
    *("Gyroscope", "Accelerometer", "TotalAcceleration", "Gravity", "Location", "Metadata"),
    *("Linear Acceleration", "Linear Accelerometer", "AccelerometerUncalibrated"),
    *("GyroscopeUncalibrated", "Magnetometer", "MagnetometerUncalibrated", "Orientation"),
    *("Annotation", "Barometer", "Compass"),
)
RULES = {
    "headBytes": HEAD_BYTES,
    "signs": SIGNS,
    "trackName": TRACK_NAME,
    "textSuffixes": TEXT_SUFFIXES,
    "soundSuffixes": SOUND_SUFFIXES,
    "phoneFiles": PHONE_FILES,
}
