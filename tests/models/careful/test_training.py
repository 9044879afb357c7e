from pathlib import Path

import numpy as np
import pytest
from tokenizers import Tokenizer, models

from windvane.models.careful.pieces import EXCERPT
from windvane.models.careful.reader import Transformer, folder_in_use
from windvane.models.runtime import open_session
from windvane.models.training.careful.rows import RowMaker, Rows
from windvane.models.training.examples import Example
from windvane.models.training.recipe import Recipe
from windvane.models.training.sequences import Sequences, sights


def test_a_row_is_seen_as_often_as_asked_and_its_sights_are_spread():
    order = sights(np.repeat([2.0, 0.25], 400), np.random.default_rng(0))
    twice = order[order < 400]
    assert sorted(twice[:400]) == sorted(twice[400:]) == list(range(400))
    assert (order >= 400).sum() == pytest.approx(100, abs=25)


def test_batches_hold_each_sight_once_and_little_padding():
    chance = np.random.default_rng(0)
    bounds = np.r_[0, chance.integers(8, 90, 3000).cumsum()]
    sequences, order = Sequences(np.ones((1, bounds[-1]), np.int32), bounds), np.arange(3000)
    batches = sequences.shuffled(order, 1000, chance)
    assert sorted(np.concatenate(batches)) == order.tolist()
    assert sum(sequences.padded(batch)[1].size for batch in batches) < 1.1 * bounds[-1]


def test_only_a_text_with_a_target_is_shown_as_a_passage_and_a_long_one_is_left_out(tmp_path):
    (tmp_path / "lexicons").mkdir()
    (tmp_path / "lexicons/vader.tsv").write_text("lied\t-2")
    (tmp_path / "lexicons/hu_liu.tsv").write_text("")
    maker = RowMaker(tmp_path, "en", Transformer(folder_in_use(None, "en")).splitter)
    examples = [Example("Wu lied", target="Wu"), Example("Rain. " * 90), Example("It rained")]
    rows = maker.rows(examples, np.eye(3), excerpts=1)
    (_, places, _, telling), _ = rows.sequences.padded(np.arange(2))
    assert rows.chances.argmax(axis=1).tolist() == [0, 2]
    assert (places[:, 0] == EXCERPT).tolist() == [True, False]
    assert telling.tolist() == [[0, 0, 1, 0], [0, 0, 0, 0]]


@pytest.mark.torch
def test_a_stopped_run_ends_as_a_whole_one_and_its_export_agrees(tmp_path, monkeypatch):
    import torch
    from transformers import BertConfig, BertModel

    from windvane.models.training import tuning
    from windvane.models.training.careful import export, fitting, network

    config = BertConfig(
        vocab_size=8,
        hidden_size=32,
        num_hidden_layers=4,
        num_attention_heads=2,
        intermediate_size=64,
    )
    BertModel(config).save_pretrained(tmp_path / "encoder")
    monkeypatch.setattr(tuning, "_SECONDS_A_CHECKPOINT", 0)
    ids, places = np.arange(8), np.array([EXCERPT, 3, 3, 4, 4, 4, 4, 2])
    columns = np.tile([ids, places, places == 4, ids == 5], 900).astype(np.int32)
    rows = Rows(Sequences(columns, 8 * np.arange(901)), np.eye(3)[np.arange(900) % 3])

    def tuned(progress=print):
        torch.manual_seed(0)
        model = network.Network(str(tmp_path / "encoder"), range(8), 3)
        recipe = Recipe(Path(), tmp_path, progress=progress)
        fitting.fit(model, rows, np.arange(900), 7, tmp_path / "run.pt", recipe)
        return model

    def stop_at_four(message):
        if "step 4 " in message:
            raise KeyboardInterrupt

    whole, steps = tuned(), []
    (tmp_path / "run.pt").unlink()
    with pytest.raises(KeyboardInterrupt):
        tuned(stop_at_four)
    assert all(map(torch.equal, whole.parameters(), tuned(steps.append).parameters()))
    assert steps[0].startswith("step 5 ")

    tokeniser = Tokenizer(models.WordPiece({str(n): n for n in range(8)}, unk_token="7"))
    export.export(whole, tokeniser, tmp_path / "out")
    ids, places = ids[None], places[None]
    outputs = open_session(tmp_path / "out/model.onnx").run(None, {"ids": ids, "places": places})
    twins = whole(torch.tensor(ids), torch.tensor(places), torch.tensor(ids >= 0))
    for output, twin in zip(outputs, twins, strict=True):
        assert output == pytest.approx(twin.detach().numpy(), abs=0.02)
