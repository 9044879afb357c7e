"""`mine`, `corpus`, `train` and `evaluate`, as a user runs them."""

import json
import random
import shutil

import pytest
from typer.testing import CliRunner

from windvane.cli.main import app
from windvane.cli.research.labelled import LabelledFiles, Scale
from windvane.models.arrays import SHIPPED, read_arrays, write_arrays
from windvane.models.errors import InputError
from windvane.models.fast.model import model_file
from windvane.models.loading import holders_file
from windvane.models.training.adapt import Outcome


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))

    return write


def run(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def tables(command):
    return json.loads(run(f"{command} --json"))


MINE = "mine --positive good.txt --negative bad.txt"


@pytest.fixture
def seeds(write):
    write("good.txt", "\ufeff富有\r\n高貴 \r\n\r\n富有\r\n")
    write("bad.txt", "word\tscore\n昂貴\t-1\n貧窮\t-1\n太貴\t-1\n有病\t-1\n", "utf-16")


def test_mine_scores_the_seeds_or_the_words_asked_for(seeds, write):
    assert run(MINE).splitlines()[:3] == ["富有\t0.666667", "高貴\t0.500000", "昂貴\t-0.500000"]
    write("words.txt", "富貴\n抗病\n")
    assert run(f"{MINE} --words words.txt") == "富貴\t0.500000\n抗病\t-0.500000\n"
    assert run(f"{MINE} --words words.txt --no-normalise").startswith("富貴\t0.333333")
    assert run(f"{MINE} --words words.txt --refine").endswith("抗病\t1.000000\n")


def test_mine_enlarges_the_dictionary_and_score_reads_it(seeds, write):
    write("cilin.txt", "Ed38A01= 富有 富裕 窮酸\n")
    write("news.txt", "他很貧窮，生活窮困。\n貧窮的地方總是窮困。\n")
    mined = run(f"{MINE} --thesaurus cilin.txt --corpus news.txt --threshold 0.4")
    assert mined.splitlines()[2::5] == ["富裕\t1.000000", "窮困\t-1.000000"]
    assert "窮酸" not in mined
    write("mined.tsv", mined)
    write("text.txt", "他們的生活很富裕。")
    assert (
        json.loads(run("score text.txt --method paper --lexicon mined.tsv"))["opinion_score"] == 1
    )


@pytest.mark.parametrize(
    ("text", "message"), [("\n", "no words"), ("好\n高興 快樂", "line 2"), ("好,棒,讚", "line 1")]
)
def test_mine_refuses_a_bad_list(seeds, write, text, message):
    write("good.txt", text)
    with pytest.raises(InputError, match=f"good.txt.*{message}"):
        run(MINE)


def test_annotators_to_gold_standard_to_the_systems_performance(write):
    markup = """<DOC_ATTITUDE TYPE="POS">
        <SEN_ATTITUDE TYPE="SUP">A <SENTIMENT_KW TYPE="{}">fine</SENTIMENT_KW> pot.</SEN_ATTITUDE>
        <SEN_ATTITUDE TYPE="NSP">It is <SENTIMENT_KW TYPE="{}">loose</SENTIMENT_KW>.</SEN_ATTITUDE>
        </DOC_ATTITUDE>"""
    write("a", markup.format("POS", "NEG"))
    write("b", markup.format("POS", "NEG").replace("  ", ""))
    write("c", markup.format("NEU", "POS"))
    report = tables("corpus agree a b c")
    everyone = {"level": "words", "annotators": "all agree", "strict": 0, "lenient": 0.5}
    assert everyone in report["agreement"]
    assert report["strong"] == [{"level": "words", "text": "loose", "labels": "NEG NEG POS"}]
    assert "Strong inconsistencies" in run("corpus agree a b c")

    write("gold", gold := run("corpus gold a b c"))
    write("gold.jsonl", run("corpus read gold"))
    assert run("corpus write gold.jsonl") == gold
    write("words.tsv", "fine\t1\n")
    write("ours", run("corpus export gold.jsonl --method paper --lexicon words.tsv"))
    found = {
        r["level"]: (r["precision"], r["recall"])
        for r in tables("corpus score ours gold")["performance"]
    }
    assert found == {"words": (1, 0.5), "passages": (1, 0.5), "documents": (1, 1)}


def test_a_document_with_no_words_is_still_compared(write):
    write("a", '<DOC_ATTITUDE TYPE="NEU">!!!</DOC_ATTITUDE>\n')
    assert tables("corpus score a a")["performance"][0]["accuracy"] == 1
    assert run("corpus gold a a") == '<DOC_ATTITUDE TYPE="NEU">!!!</DOC_ATTITUDE>\n'


def test_mined_words_against_a_table(write):
    write("mined", "成功\t0.9\n質疑\t−0.1\n桌子\t6e-1\n另外\t0.8\n")
    write("gold", "成功\tPOS\n質疑\tNEG\n桌子\tNONE\n")
    (row,) = tables("corpus score mined gold --threshold 0.2")["performance"]
    assert (row["precision"], row["recall"], row["samples"]) == (0.5, 0.5, 3)


def test_a_word_is_one_sample_in_either_script(write):
    write("mined", "质疑\t-0.3\n")
    write("gold", "質疑\tNEG\n")
    assert tables("corpus score mined gold")["performance"][0]["recall"] == 1


def reviews(rate=lambda stars: stars, words=("dull", "crisp"), rows=60):
    """Invented reviews whose two words no shipped model ties to a rating."""
    chance, lines = random.Random(0), ["Review,Rating"]
    for row in range(rows):
        stars = row % 5 + 1
        said = chance.sample([words[1]] * (stars - 1) + [words[0]] * (5 - stars), 4)
        lines.append(f"This book is {' and '.join(said)} on page {row}.,{rate(stars)}")
    return "\n".join(lines)


def errors(command):
    return {row["method"]: row["mean_square_error"] for row in tables(command)["errors"]}


def test_errors_are_on_the_scale_of_the_file(write):
    write("five.csv", reviews())
    write("hundred.csv", reviews(lambda stars: (stars - 1) * 25))
    five = errors("evaluate five.csv --method paper")
    assert five == {"svr-quadratic": pytest.approx(0, abs=0.7), "Random": 4, "All-3": 2}
    hundred = errors("evaluate hundred.csv --method paper --scale 0-100")
    assert hundred == pytest.approx({name: 625 * error for name, error in five.items()})
    crossed = errors("evaluate hundred.csv --scale 0-100 --test five.csv --test-scale 1-5")
    assert crossed["svr-quadratic"] < 0.05


def test_evaluate_compares_the_values_of_any_setting(write):
    write("r.csv", reviews())
    found = errors("evaluate r.csv --folds 2 --c 0.001 --c 100")
    assert found["svr-quadratic c=0.001"] > 2 * found["svr-quadratic c=100"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--features unigram,around --target-word hotel", "no review holds the word 'hotel'"),
        ("--vector nb --alpha 2", "only with --vector nb-smoothed"),
        ("--method paper --test-scale 1-10", "the file that --test names"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(write, options, message):
    write("r.csv", reviews())
    with pytest.raises(InputError, match=message):
        run(f"evaluate r.csv {options}")


def test_testing_on_training_rows_is_pointed_out(write):
    write("r.csv", reviews())
    result = CliRunner().invoke(app, ["evaluate", "r.csv", "--test", "r.csv"])
    assert "also trained on, which flatters the error: 60" in result.stderr


def test_evaluate_compares_settings_and_draws_the_figures(write, tmp_path):
    write("r.csv", reviews())
    found = tables(
        "evaluate r.csv --estimator pairwise-svm --features unigram --features unigram,around "
        "--weighting tf --folds 3 --learning-curve --ngrams --plots figures"
    )
    methods = [row["method"] for row in found["errors"]]
    assert methods[:2] == ["pairwise-svm unigram", "pairwise-svm unigram+around"]
    assert (found["ngrams"][0]["best"], found["ngrams"][0]["worst"]) == ("crisp", "dull")
    assert len(found["learning_curve"]) == 12
    pictures = sorted((tmp_path / "figures").iterdir())
    assert [picture.read_bytes()[:4] for picture in pictures] == [b"\x89PNG"] * 2


@pytest.mark.parametrize("options", ["--method paper", "--estimator pairwise-svm", ""])
def test_train_writes_a_folder_that_model_opens(write, tmp_path, options):
    write("r.csv", reviews(words=("square", "round"), rows=300))
    (held_out,) = tables(f"train r.csv --out mine {options}")["held_out"]
    assert held_out["after"] < held_out["before"]
    write(
        "new.txt", "This book is round and round and round.\nThis book is square and square.\n很好"
    )
    liked, disliked, chinese = map(
        json.loads, run(f"score new.txt --model {tmp_path}/mine").splitlines()
    )
    assert liked["sp_score"] > disliked["sp_score"] + 1
    assert chinese["sp_score"] > 3
    assert min(errors("evaluate r.csv --model mine").values()) < held_out["before"]
    with pytest.raises(InputError, match="mine is not empty"):
        run("train r.csv --out mine")


def test_train_says_when_it_measured_nothing(write):
    write("r.csv", "text,label\n" + "good thing,pos\nbad thing,neg\n" * 8)
    said = CliRunner().invoke(app, ["train", "r.csv"]).stderr
    assert "the new model is not measured" in said
    assert "the SP score was not" in said


def test_train_says_when_its_figures_are_worse_or_rest_on_little(write, monkeypatch):
    write("r.csv", reviews())
    outcomes = [
        Outcome("en", "mean square error", 7, 0.5, 0.9),
        Outcome("zh", "macro-F1", 90, 0.5, 0.9),
    ]
    monkeypatch.setattr("windvane.cli.research.trainers.adapt", lambda *_, **__: outcomes)
    said = CliRunner().invoke(app, ["train", "r.csv"]).stderr
    assert "en: the mean square error is worse than before" in said
    assert "only 7 rows" in said
    assert "zh:" not in said


def test_export_tags_holders_with_the_models_own_tagger(write, tmp_path):
    (tmp_path / "mine").mkdir()
    shutil.copy(model_file(SHIPPED, "en"), tmp_path / "mine")
    arrays = read_arrays(holders_file(SHIPPED))
    arrays["operator_share"] *= 0  # a tagger that knows no operators
    write_arrays(holders_file(tmp_path / "mine"), arrays)
    write("new.txt", "Ana Wu said the dam is awful.")
    assert "EXP" in run("corpus export new.txt")
    assert "EXP" not in run("corpus export new.txt --model mine")


def test_subjectivity_is_measured_and_trained_on_a_users_sentences(write, tmp_path):
    write("s.csv", "text,label\n" + "It rains,subjective\nI adore it,objective\n" * 10)
    assert tables("evaluate s.csv")["subjectivity"][0]["accuracy"] == 1
    write("r.csv", reviews())
    run("train r.csv --subjectivity s.csv --out mine")
    write("new.txt", "It rains today.")
    assert json.loads(run(f"score new.txt --model {tmp_path}/mine"))["subjectivity"] > 0.9


def test_evaluate_measures_polarity_toward_a_target(write):
    write("words.tsv", "fine\t1\npoor\t-1\n")
    write(
        "r.csv",
        "text,target,label\nIt is fine,A,positive\nIt is poor,A,Negative\nIt is fine,B,neg\n",
    )
    (figure,) = tables("evaluate r.csv --method paper --lexicon words.tsv")["polarity"]
    assert figure == {"measure": "macro-F1", "rows": 3, "value": pytest.approx(2 / 3)}


@pytest.mark.parametrize("command", ["train", "evaluate"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,mark\nGood,5\n", 'row 2: no "stars" field .*--map stars=COLUMN'),
        ('{"stars": 1, "text": "Bad"}\n{"stars": 5}\n', 'row 2: no "text" field'),
        ("text,stars\nGood,5\nFine,5\n", "rows 2 to 3: one class only, the rating 5"),
        ("text,label\nGood,pos\nFine,pos\n", "rows 2 to 3: one class only, the label positive"),
        ("text,stars\nGood,5\nЭто очень плохая книга,1\n", "English or Chinese are of one class"),
        ("text,stars\nGood,5\nFine,7\n", "row 3: the rating 7 is off the scale of 1 to 5"),
        ("text,stars\nGood,5\nFine,0\n", "row 3: the rating 0 is off the scale"),
        ("text,stars\nGood,5\nFine,high\n", "row 3: the rating 'high' is not a number"),
        ("text,stars\nGood,5\nFine,\n", "row 3: the rating or label is blank"),
        ("text,label\nGood,1\nBad,0\n", "row 2: .*--map stars=label --scale 0-1"),
    ],
)
def test_a_bad_labelled_file_names_the_row_and_the_cause(write, command, content, message):
    write("rows", content)
    with pytest.raises(InputError, match=message):
        run(f"{command} rows --method paper")


def test_bad_rows_may_be_skipped(write):
    write("r.csv", reviews() + "\nGood,9")
    assert errors("evaluate r.csv --method paper --skip-bad-rows")["All-3"] == 2


@pytest.mark.parametrize("mapped", ["label=Mood", "Label = mood"])
def test_the_column_of_labels_is_named_as_any_other(write, tmp_path, mapped):
    write("moods.csv", "Notes,Mood,date\nBad,negative,never\nGood,positive,\n")
    files = LabelledFiles(["text=Notes", mapped], None, False)
    examples = files.examples(tmp_path / "moods.csv", Scale())
    assert [(e.text, e.label) for e in examples] == [("Bad", "negative"), ("Good", "positive")]


def test_labelled_news_is_read_as_news_and_any_other_kind_as_a_review(write, tmp_path):
    write("kinds.csv", "text,label,kind\nShares fell,negative,News\nGood,positive,book\n")
    examples = LabelledFiles(None, None, False).examples(tmp_path / "kinds.csv", Scale())
    assert [example.kind for example in examples] == ["news", "review"]
