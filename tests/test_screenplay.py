import re
from pathlib import Path
from statistics import median
from xml.sax.saxutils import escape

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numbered import ffmpeg
from performance import CHANGES, DEVELOPMENT, HELD_OUT, perform

import stdetect
from stdetect import InputError
from stdetect.formats.hits import read_hits
from stdetect.screenplay.alignment import align
from stdetect.screenplay.mentions import Mention, Vocabulary
from stdetect.screenplay.script import read_script
from stdetect.screenplay.subtitles import read_subtitles
from stdetect.screenplay.text import words
from stdetect.screenplay.timing import time_directions

FERRY, WHEEL = read_script(DEVELOPMENT), read_script(HELD_OUT)

FOUNTAIN = """Title: Tea
Author: Nobody

INT. CAFÉ - DAY

Ann waits. [[Should she smoke?]]

ANN (V.O.)
You're late again, and the
pot has gone quite cold.

/* She drinks. */

She sips her tea.

BOB
(smoking)
Blame the number nine bus.

CUT TO:
"""
TYPED = """
1    INT. CAFÉ - DAY                                1

     Ann waits.
                         ANN (V.O.)
               You're late again, and the
                         (MORE)

                                                    2.
     CONTINUED:

               pot has gone quite cold.             *
     She sips her tea.
                         BOB
                    (smoking)
               Blame the number nine bus.
                                             CUT TO:
"""
PLAY = """Ann waits.

ANN: You're late again, and the
pot has gone quite cold.

She sips her tea.

BOB (smoking): Blame the number nine bus.
"""
PARAGRAPHS = [
    ("Scene Heading", "INT. CAFÉ - DAY"),
    ("Action", "Ann waits."),
    ("Character", "ANN"),
    ("Dialogue", "You're late again, and the pot has gone quite cold."),
    ("Action", "She sips her tea."),
    ("Character", "BOB"),
    ("Parenthetical", "(smoking)"),
    ("Dialogue", "Blame the number nine bus."),
]
FINAL_DRAFT = "<FinalDraft><Content>{}</Content></FinalDraft>".format(
    "".join(f'<Paragraph Type="{kind}"><Text>{escape(text)}</Text></Paragraph>' for kind, text in PARAGRAPHS)
)
SRT = """1
00:00:01,000 --> 00:00:03,000
<i>You\u2019re late again,
and the pot has gone cold.</i>

2
00:00:07,000 --> 00:00:09,000
[sighs] Blame the number nine bus.
"""


@pytest.fixture
def tea():
    Path("tea.fountain").write_text(FOUNTAIN, encoding="utf-8")
    Path("tea.srt").write_text(SRT, encoding="utf-8")


def times(**options):
    return [
        (h.start_s, h.keyframe_s, h.end_s) for h in stdetect.mine("tea.fountain", actions="drinking", **options).hits
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tea.fountain", FOUNTAIN.encode()),
        ("windows.txt", FOUNTAIN.replace("'", "\u2019").replace("\n", "\r\n").encode("cp1252")),
        ("typed.txt", TYPED.encode("utf-8-sig")),
        ("double-spaced.txt", TYPED.replace("\n", "\n\n").encode()),
        ("tabs.txt", TYPED.replace(" " * 5, "\t").encode()),
        ("play.txt", PLAY.encode()),
        ("tea.fdx", FINAL_DRAFT.encode()),
    ],
)
def test_every_layout_reads_the_same(name, content):
    Path(name).write_bytes(content)
    assert [(passage.is_speech, " ".join(passage.words)) for passage in read_script(Path(name))] == [
        (False, "ann waits"),
        (True, "youre late again and the pot has gone quite cold"),
        (False, "she sips her tea"),
        (False, "smoking"),
        (True, "blame the number nine bus"),
    ]


@pytest.mark.parametrize("name", ["tea.srt", "tea.vtt", "tea.ass", "own.mkv", "own.mp4"])
def test_every_kind_of_subtitles_gives_the_same_times(name, tea):
    if name.startswith("own"):
        Path("other.srt").write_text(re.sub("[a-z]+", "hej", SRT), encoding="utf-8")
        inputs = "-f lavfi -i color=s=32x32:r=2:d=10 -i other.srt -i tea.srt -map 0 -map 1 -map 2"
        ffmpeg(*inputs.split(), *(["-output_ts_offset", 600] if name == "own.mkv" else ["-c:s", "mov_text"]), name)
    elif name != "tea.srt":
        pysubs2.load("tea.srt").save(name)
    if name == "tea.vtt":
        Path(name).write_text(Path(name).read_text("utf-8").replace("\n\n2\n", "\n\nNOTE blame the\n\ntwo\n"), "utf-8")
    assert times(subtitles=name) == [(1.5, pytest.approx(4.6), 8.5)]


@pytest.mark.parametrize(
    ("action", "sentence", "expected"),
    [
        ("drinking", "They drink in silence.", Mention.DEED),
        ("drinking", "He takes a long, slow sip.", Mention.DEED),
        ("drinking", "She DOWNS it in one.", Mention.DEED),
        ("drinking", "He raises the chipped cup to his lips.", Mention.DEED),
        ("drinking", "He pours a stiff drink.", Mention.HINT),
        ("drinking", "She doesn't drink.", Mention.HINT),
        ("drinking", "A drunk sits down.", Mention.NONE),
        ("drinking", "She puts on her glasses.", Mention.NONE),
        ("smoking", "He lit another cigarette.", Mention.DEED),
        ("smoking", "Smoke rises from the wreck.", Mention.HINT),
        ("smoking", "A sign says NO SMOKING.", Mention.HINT),
        ("smoking", "She drags the body to the light.", Mention.NONE),
        ("waving", "Tom waves.", Mention.DEED),
        ("answer the phone", "She answers her new phone.", Mention.DEED),
        ("answer the phone", "She answers him.", Mention.NONE),
    ],
)
def test_mentions(action, sentence, expected):
    assert Vocabulary(action).mention(words(sentence)) == expected


@pytest.mark.parametrize(("changes", "most_s", "least_inside"), [("as written", 2, 0.85), ("all of these", 3, 0.75)])
def test_directions_are_timed_despite_changes(changes, most_s, least_inside):
    errors, inside = [], []
    for seed in range(100, 110):
        subtitles, truth = perform(FERRY, CHANGES[changes], seed, WHEEL)
        subtitles.save("film.srt")
        found = time_directions(FERRY, read_subtitles(Path("film.srt"))[0]).placements
        errors += [abs(found[n].likeliest_s - true_s) if n in found else 999 for n, true_s in truth.items()]
        inside += [n in found and found[n].start_s <= true_s <= found[n].end_s for n, true_s in truth.items()]
    assert median(errors) < most_s and sum(inside) / len(inside) > least_inside


def test_moved_scenes_are_followed_and_cut_ones_are_not_proposed():
    edited = [passage for scene in (8, 9, 2, 5) for passage in FERRY if passage.scene == scene]
    subtitles, truth = perform(edited, CHANGES["as written"], 0, WHEEL)
    subtitles.save("film.srt")
    result = stdetect.mine(DEVELOPMENT, subtitles="film.srt", actions="drinking")
    likely = {text: hit for hit, text in zip(result.hits, result.directions, strict=True) if hit.score >= 0.5}
    assert len(likely) == 6 and "1 mention of drinking" in result.warnings[0]
    for index, true_s in truth.items():
        if hit := likely.pop(edited[index].text, None):
            assert hit.keyframe_s == pytest.approx(true_s, abs=4)
    assert not likely


@given(st.integers(20, 280), st.lists(st.sampled_from("abc"), max_size=200))
def test_alignment_survives_any_swap_and_insertion(cut, noise):
    written = [f"word{number}" for number in range(300)]
    said = [*written[cut:], *noise, *written[:cut]]
    assert [said[match.said] for match in align(written, said)] == written


@given(*[st.lists(st.sampled_from("abcde"), max_size=80)] * 2)
def test_only_equal_words_are_matched_and_each_once(written, said):
    matches = align(written, said)
    assert all(written[i] == said[j] for i, j in matches)
    assert [i for i, _ in matches] == sorted({i for i, _ in matches})


@given(st.lists(st.sampled_from([*TYPED.splitlines(), *FOUNTAIN.splitlines(), "@", "(", "!", "  ^", ":"]), max_size=25))
def test_any_jumble_of_lines_is_read_or_refused(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "jumble.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    try:
        assert all(passage.words for passage in read_script(path))
    except InputError as error:
        assert "has no dialogue" in str(error)


def test_the_command_writes_hits_without_boxes(command, tea):
    Path("tea.srt").rename("movie.en.srt")
    Path("movie.mkv").touch()
    run = command("mine", "tea.fountain", "--subtitles", "movie.en.srt", "--action", "drinking", "--output", "hits.csv")
    assert run.stdout.splitlines()[1].endswith("0:00:01.50  0:00:08.50  She sips her tea.")
    (hit,) = read_hits(Path("hits.csv"))
    assert (hit.video, hit.start_s, hit.end_s, hit.box) == ("movie.mkv", 1.5, 8.5, None)
    assert stdetect.mine("tea.fountain", video="movie.mkv", actions="drinking").hits == [hit]


def test_further_words(tea):
    assert stdetect.mine("tea.fountain", subtitles="tea.srt", actions="loitering").hits == []
    assert stdetect.mine("tea.fountain", subtitles="tea.srt", actions="loitering", words="wait").directions == [
        "Ann waits."
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.txt", b"Just some prose.", "has no dialogue"),
        ("bad.txt", FOUNTAIN.encode("utf-16"), "is not UTF-8"),
        ("bad.txt", HELD_OUT.read_bytes(), "its dialogue is not that of tea.srt"),
        ("bad.pdf", b"%PDF", "save it as plain text"),
        ("bad.fdx", b'<!DOCTYPE a [<!ENTITY e "x">]><FinalDraft>&e;</FinalDraft>', "declares XML entities"),
        ("bad.srt", b"", "holds no subtitles"),
        ("bad.ass", b"[Events]\nDialogue: 0,y,z", "is not valid ASS"),
        ("bad.mp4", b"text", "not a video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_by_name(name, content, cause, tea):
    Path(name).write_bytes(content)
    script, subtitles = ("tea.fountain", name) if name.endswith(("srt", "ass", "mp4")) else (name, "tea.srt")
    with pytest.raises(InputError, match=f"^{name}: {cause}"):
        stdetect.mine(script, subtitles=subtitles, actions="drinking")


def test_another_films_subtitles_are_refused():
    perform(WHEEL, CHANGES["as written"], 0, FERRY)[0].save("film.srt")
    with pytest.raises(InputError, match="its dialogue is not that of"):
        stdetect.mine(DEVELOPMENT, subtitles="film.srt", actions="drinking")


def test_a_scan_raises_the_hits_that_the_script_expects_and_no_others(tea, unseen_film, drawn_model, unseen_hits):
    options = {"models": drawn_model, "verify": False, "script": "tea.fountain"}
    with pytest.raises(InputError, match="has no subtitle track"):
        stdetect.scan(unseen_film, **options)
    hits = stdetect.scan(unseen_film, subtitles="tea.srt", **options).hits
    before = {(hit.keyframe_s, hit.box): hit.score for hit in unseen_hits}
    raised = [hit.score > before[hit.keyframe_s, hit.box] for hit in hits]
    assert raised == [1.5 <= hit.keyframe_s <= 8.5 for hit in hits] and 0 < sum(raised) < len(before) == len(hits)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert stdetect.scan(unseen_film, models=drawn_model, verify=False).hits == unseen_hits  # the index is untouched
