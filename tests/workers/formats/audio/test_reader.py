import struct
from datetime import UTC, datetime

import numpy as np
import pytest
import pyuff
import soundfile
import soxr

from tests.outside_data import outside
from workers.contract import InputFile
from workers.formats.audio import open_recording
from workers.refusals import CannotRead

TIMES_S = np.arange(44_100) / 44_100
SOUND = 0.5 * np.column_stack([np.sin(2000 * TIMES_S), np.cos(5000 * TIMES_S), 0 * TIMES_S])


def real(name):
    return open_recording(InputFile.at(outside(f"audio/formats/{name}")))


def opened(folder, content):
    (folder / "0a1b").write_bytes(content)
    return open_recording(InputFile(folder / "0a1b", "take"))


def encoded(folder, kind="WAV", subtype="PCM_16", samples=SOUND, rate_hz=44_100):
    soundfile.write(folder / "made", samples, rate_hz, subtype, format=kind)
    return (folder / "made").read_bytes()


def samples_of(recording, *span):
    return np.concatenate(list(recording.blocks(*span, block_frames=5000)))


def uff_record(values, step="1.95312E-05", unit="Pa", order="", spell="{:13.5E}".format):
    binary = f"b{1 if order == '<' else 2:6}     2          11{8 * len(values):12}" if order else ""
    head = (
        f"    -1\n    58{binary}\nNONE\nNONE\n03-Feb-26 10:00:01\nNONE\nNONE\n"
        "    1         0    0         0 Front              0   1 NONE               0   0\n"
        f"{4 if order else 2:10}{len(values):10}         1  0.00000E+00  {step}  0.00000E+00\n"
        "        17    0    0    0 Time                 s\n"
        f"        21    0    0    0 Pressure             {unit}\n"
        + "         0    0    0    0 NONE                 NONE\n"
        * 2
    )
    rows = ("".join(map(spell, values[at : at + 6])) + "\n" for at in range(0, len(values), 6))
    body = values.astype(f"{order}f8").tobytes() if order else "".join(rows).encode()
    return head.encode() + body + b"    -1\n"


@pytest.mark.parametrize(
    ("kind", "subtype", "within"),
    [
        ("WAV", "PCM_U8", 0.01),
        ("WAV", "PCM_24", 1e-6),
        ("WAV", "DOUBLE", 1e-6),
        ("WAVEX", "PCM_32", 1e-6),
        ("RF64", "FLOAT", 1e-6),
        ("FLAC", "PCM_16", 1e-4),
        ("OGG", "VORBIS", 0.1),
    ],
)
def test_each_kind_gives_its_samples_whole_or_in_part(tmp_path, kind, subtype, within):
    recording = opened(tmp_path, encoded(tmp_path, kind, subtype))
    assert (recording.rate_hz, recording.channels, recording.notices) == (44_100, 3, ())
    assert np.abs(samples_of(recording) - SOUND)[500:-500].max() < within
    assert np.abs(samples_of(recording, 0.5, 0.7) - SOUND[22_050:30_870]).max() < within


@pytest.mark.parametrize(
    ("name", "rate_hz", "channels", "start"),
    [
        ("A101_3.WAV", 48_000, 2, datetime(2018, 12, 31, 12, 40, 6)),
        ("izotoperx_cues_test.wav", 48_000, 1, None),
        ("car1.m4a", 48_000, 1, datetime(2025, 11, 19, 10, 36, 29, tzinfo=UTC)),
        ("car2.m4a", 48_000, 1, datetime(2025, 11, 19, 10, 36, 29, tzinfo=UTC)),
        ("Sample_UFF58_ascii.uff", 65_536, 1, datetime(2016, 4, 18, 13, 49, 58)),
        ("Sample_UFF58b_bin.uff", 65_536, 1, datetime(2016, 4, 18, 13, 49, 58)),
    ],
)
def test_real_files(name, rate_hz, channels, start):
    recording = real(name)
    assert (recording.rate_hz, recording.channels, recording.start) == (rate_hz, channels, start)
    samples = samples_of(recording)
    assert samples.shape == (recording.frames, channels)
    assert np.abs(samples_of(recording, 0.75, 1) - samples[3 * rate_hz // 4 : rate_hz]).max() < 1e-3


@pytest.mark.parametrize("name", ["Sample_UFF58_ascii.uff", "Sample_UFF58b_bin.uff"])
def test_uff_values_are_those_that_pyuff_reads(name):
    recording = real(name)
    theirs = pyuff.UFF(str(recording.file.path)).read_sets(0)["data"][: recording.frames]
    assert np.allclose(samples_of(recording)[:, 0], theirs, rtol=1e-6)
    assert recording.pa_per_unit() == 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("dataset_milestone_in_header.uff", "promises 2,508,876 samples"),
        ("sample_dataset58_psd.uff", "no evenly sampled time record"),
    ],
)
def test_real_files_that_hold_no_whole_recording(name, cause):
    with pytest.raises(CannotRead, match=cause):
        real(name)


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"order": "<"},
        {"order": ">"},
        {"spell": lambda value: f"{value:12.5E}".replace("E-", "E-0").replace("E+", "E+0")},
        {"spell": lambda value: f"{value:20.12E}".replace("E", "D")},
    ],
)
def test_uff_records_of_one_rate_are_channels(tmp_path, form):
    front, rear = SOUND[:1000, :2].T
    units = b"    -1\n   164\n         1SI\n  1.0  1.0  1.0\n    -1\n"
    tacho = uff_record(front[:50], "1.00000E-03", "rpm", **form)
    content = units + tacho + uff_record(front, **form) + uff_record(rear, unit="mPa", **form)
    recording = opened(tmp_path, content)
    assert (recording.rate_hz, recording.pa_per_unit(1)) == (51_200, 1e-3)
    assert np.abs(samples_of(recording) - SOUND[:1000, :2]).max() < 1e-5
    assert [notice.code for notice in recording.notices] == ["records_left_out"]


@pytest.mark.parametrize(
    ("counted_s", "start"),
    [(3600.25, (1, 0, 0, 250_000)), (3599, (0, 59, 59)), (0, (1, 0, 0)), (50_000, (1, 0, 0))],
)
def test_a_bwf_sample_count_is_used_where_the_clock_bears_it_out(tmp_path, counted_s, start):
    stamp = struct.pack("<320x18sQ256x", b"2026:02:0301.00.00", round(counted_s * 44_100))
    content = encoded(tmp_path) + b"bext" + struct.pack("<I", len(stamp)) + stamp
    assert opened(tmp_path, content).start == datetime(2026, 2, 3, *start)


@pytest.mark.parametrize("kind", ["WAV", "RF64"])
def test_a_cut_wav_is_read_as_far_as_it_goes_and_says_so(tmp_path, kind):
    recording = opened(tmp_path, encoded(tmp_path, kind)[: -6 * 22_050])
    assert len(samples_of(recording)) == 22_050
    assert [notice.code for notice in recording.notices] == ["audio_cut_short"]


def test_so_is_a_cut_ogg(tmp_path):
    content = outside("audio/not-tyre/speech-music/198-209-0000.ogg").read_bytes()
    whole_s = opened(tmp_path, content).duration_s
    recording = opened(tmp_path, content[: len(content) // 2])
    assert recording.duration_s == pytest.approx(whole_s / 2, rel=0.2)
    assert [notice.code for notice in recording.notices] == ["audio_cut_short"]


@pytest.mark.parametrize("kind", ["flac", "m4a", "text", "binary"])
@pytest.mark.parametrize("share", [0.002, 0.8])
def test_other_cut_files_are_refused(tmp_path, kind, share):
    content = {
        "flac": lambda: encoded(tmp_path, "FLAC"),
        "m4a": lambda: real("car1.m4a").file.path.read_bytes(),
        "text": lambda: uff_record(SOUND[:6000, 0]),
        "binary": lambda: uff_record(SOUND[:6000, 0], order="<"),
    }[kind]()
    with pytest.raises(CannotRead, match="damaged or cut short"):
        samples_of(opened(tmp_path, content[: round(share * len(content))]))


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        ({"rate_hz": 100}, "100 samples a second"),
        ({"samples": np.zeros((10, 33))}, "over 32 channels"),
        ({"samples": np.zeros(0)}, "no sound"),
        ({"samples": np.array([0, np.nan]), "subtype": "FLOAT"}, "not usable numbers"),
    ],
)
def test_what_is_past_the_limits_is_refused(tmp_path, made, cause):
    with pytest.raises(CannotRead, match=cause):
        samples_of(opened(tmp_path, encoded(tmp_path, **made)))


def test_resampling_in_blocks_is_resampling_the_whole(tmp_path):
    samples = np.random.default_rng(0).normal(0, 0.1, 600_000).astype(np.float32)
    recording = opened(tmp_path, encoded(tmp_path, subtype="FLOAT", samples=samples))
    streamed = np.concatenate(list(recording.mono(0, 16_000)))
    assert np.abs(streamed - soxr.resample(samples, 44_100, 16_000)).max() < 1e-5
