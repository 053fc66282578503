"""Training and listening, as the commands do them."""

from workers.acoustics.classifier.listening import Listener
from workers.acoustics.classifier.spec import LEARNER
from workers.contract import InputFile
from workers.learning.training import load_model, open_dataset, train_model


def trained(folder, out, start=None, **settings):
    work = out.with_suffix(".work")
    _, packed = train_model(LEARNER, open_dataset(LEARNER, folder), settings, work, start)
    out.write_bytes(packed)
    return load_model(LEARNER, InputFile.at(out))


def listened(model, samples, rate_hz, rig=""):
    listener = Listener(model, rate_hz, rig)
    listener.feed(samples)
    listener.finish()
    return listener


def by_second(model, samples, rate_hz, rig=""):
    spans_s = [(start, start + 1) for start in range(max(1, len(samples) // rate_hz))]
    return listened(model, samples, rate_hz, rig).verdicts(spans_s)
