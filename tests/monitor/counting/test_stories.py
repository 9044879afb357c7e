import pytest

from tests.monitor.counting.test_reprints import CHINESE_NOTICE, CHINESE_STORY, NOTICE, STORY
from windvane.models.document import Document
from windvane.monitor.counting.reprints import group_numbers
from windvane.monitor.counting.stories import joined

WARD = "ward 7 would be dry"


def groups(*texts, kind="news"):
    documents = [Document(text, kind=kind) for text in texts]
    return len(set(joined(documents, group_numbers(documents))[0]))


def test_a_story_with_a_word_changed_added_or_dropped_is_a_copy():
    edits = [WARD, "ward 7 will be dry", "ward 7 would soon be dry", "ward 7 be dry"]
    copies = [STORY.replace(WARD, edit) for edit in edits]
    assert (groups(*copies), groups(*copies[::-1]), groups(*copies, kind="review")) == (1, 1, 4)
    assert groups(CHINESE_STORY, CHINESE_STORY.replace("7区的堤坝", "7区的大堤")) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (WARD, "ward 8 would be dry"),
        (WARD, "ward -7 would be dry"),
        (WARD, "ward 7 would not be dry"),
        (WARD, "ward 7 wouldn't be dry"),
        (WARD, "ward 7 would be dry 👎"),
        (WARD, "ward 7 is where the kettle works leak and the lids are a disgrace"),
        ("ward 0 would be dry", "ward 0 would be wet"),
        ("pumps", "dams"),
    ],
)
def test_a_figure_a_negation_a_lead_or_words_of_its_own_set_a_story_apart(old, new):
    assert groups(STORY, STORY.replace(old, new)) == 2


@pytest.mark.parametrize(
    ("notice", "story", "word"), [(NOTICE, STORY, "dry"), (CHINESE_NOTICE, CHINESE_STORY, "春")]
)
@pytest.mark.parametrize("length", [300, 700, 2400])
def test_stories_under_one_notice_stay_apart(notice, story, word, length):
    assert groups(*(f"{notice[:length]}\n{s}" for s in (story, story.replace(word, "x y z")))) == 2
