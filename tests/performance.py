"""Act a screenplay out, as a film would, to get subtitles and the true time of each stage direction."""

import random
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pysubs2

SCREENPLAYS = Path(__file__).parent / "screenplays"
DEVELOPMENT, HELD_OUT = SCREENPLAYS / "last-ferry.fountain", SCREENPLAYS / "a-small-wheel.txt"


@dataclass(frozen=True)
class Changes:
    """Each is a probability."""

    reworded: float = 0  # for a word: replaced, left out, or followed by another
    dropped: float = 0  # for a speech
    added: float = 0  # for a speech: followed by a new one
    scenes: float = 0  # for a scene, each of these: cut, moved, followed by a new one


CHANGES = {
    "as written": Changes(),
    "30 % of words reworded": Changes(reworded=0.3),
    "25 % of lines dropped": Changes(dropped=0.25),
    "25 % of lines added": Changes(added=0.25),
    "15 % of scenes each cut, moved and added": Changes(scenes=0.15),
    "all of these": Changes(0.3, 0.25, 0.25, 0.15),
    "all, with 50 % reworded": Changes(0.5, 0.25, 0.25, 0.15),
}


def perform(passages, changes, seed, other_passages):
    """The subtitles, and the middle of each direction that is in the film. New lines come from `other_passages`."""
    rng = random.Random(seed)
    new_lines = [passage.words for passage in other_passages if passage.is_speech]
    vocabulary = [word for passage in [*passages, *other_passages] if passage.is_speech for word in passage.words]
    subtitles, truth = pysubs2.SSAFile(), {}
    now_s = rng.uniform(5, 40)

    def say(words):
        nonlocal now_s
        while words:
            count = rng.randint(6, 12)
            cue, words = words[:count], words[count:]
            length_s = len(cue) * rng.uniform(0.25, 0.45)
            # A subtitle comes about when the words do, and lingers.
            start_s, end_s = now_s + rng.uniform(-0.2, 0.2), now_s + length_s + rng.uniform(0, 0.5)
            subtitles.append(pysubs2.SSAEvent(round(start_s * 1000), round(end_s * 1000), " ".join(cue)))
            now_s += length_s + rng.uniform(0.3, 1.2)

    def reword(word):
        changed = [[rng.choice(vocabulary)]] * 2 + [[], [word, rng.choice(vocabulary)]]
        return rng.choice(changed) if rng.random() < changes.reworded else [word]

    for scene in _edited(passages, changes, rng):
        for index, passage in scene:
            if passage.is_speech:
                if rng.random() >= changes.dropped:
                    say([new for word in passage.words for new in reword(word)])
                if rng.random() < changes.added:
                    say(rng.choice(new_lines))
            else:
                # How long it takes has little to do with its words, and one in four is done during the next line.
                length_s = rng.lognormvariate(1, 0.8)
                truth[index] = now_s + length_s / 2
                now_s += length_s * (rng.random() > 0.25)
        now_s += rng.uniform(0, 8)
        for _ in range(8 * (rng.random() < changes.scenes)):
            say(rng.choice(new_lines))
            now_s += rng.uniform(0, 4)
    return subtitles, truth


def _edited(passages, changes, rng):
    scenes = [list(scene) for _, scene in groupby(enumerate(passages), lambda item: item[1].scene)]
    places = [rng.uniform(0, len(scenes)) if rng.random() < changes.scenes else n for n in range(len(scenes))]
    return [scenes[n] for n in sorted(range(len(scenes)), key=places.__getitem__) if rng.random() >= changes.scenes]
