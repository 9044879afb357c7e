"""The word pieces that a reader keeps of its encoder's."""

import json
from typing import NamedTuple

from tokenizers import Tokenizer
from transformers import AutoTokenizer

from windvane.models.text.fold import fold

_LATIN_PIECES = 12_000


class Kept(NamedTuple):
    tokeniser: Tokenizer
    ids: list[int]
    """What each of its pieces was to the encoder."""
    unknown: int


def kept_pieces(encoder: str) -> Kept:
    """A multilingual tokeniser keeps its Chinese pieces and its commonest Latin ones."""
    whole = AutoTokenizer.from_pretrained(encoder)
    settings = json.loads(whole.backend_tokenizer.to_str())
    pieces = settings["model"]["vocab"]
    if settings["model"]["type"] != "Unigram":
        return Kept(whole.backend_tokenizer, list(range(len(pieces))), whole.unk_token_id)
    opening = [token for token in settings["added_tokens"] if token["id"] <= whole.unk_token_id]
    kept, latin = list(range(len(opening))), []
    for number, (piece, _) in list(enumerate(pieces))[len(opening) :]:
        letters = piece.lstrip("▁")
        if fold(letters) != letters:
            continue
        if letters.isascii() and len(letters) > 2:
            latin.append(number)
        elif all(
            c.isascii() or "\u2000" <= c < "\u3040" or "\u3400" <= c < "\ua000" for c in piece
        ):
            kept.append(number)
    kept = sorted(kept + sorted(latin, key=lambda number: -pieces[number][1])[:_LATIN_PIECES])
    model = settings["model"] | {"vocab": [pieces[number] for number in kept]}
    pruned = json.dumps(settings | {"model": model, "added_tokens": opening})
    return Kept(Tokenizer.from_str(pruned), kept, whole.unk_token_id)
