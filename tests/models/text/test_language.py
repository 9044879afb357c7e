import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from windvane.models.text.language import languages

ENGLISH = [
    "The kettle boils fast and it looks good.",
    "Meh",
    "Excelent",
    "gud app",
    "Terible",
    "Cliché",
    "Naïve.",
    "Sad.",
    "gr8 prodct, fast delivry, luv it",
    "vry gud ap nd drivr",
    "WORST APP EVER",
    "👍👍👍",
    ":(",
    "ＧＲＥＡＴ ｐｈｏｎｅ",
    "Lovely crème brûlée, friendly café",
    "Great chili con carne, tacos al pastor too",
    "Best of the bunch 好",
    "The 小笼包 here were the best I have had",
    "<div class='la le de'>Works well</div>",
]
CHINESE = [
    "好",
    "房間很乾淨，服務也不錯。",
    "iPhone 15 Pro Max 很好用",
    "The North Face 不错",
    "Call of Duty 真好玩",
    "這家ラーメン很好吃",
    "這家焼肉很好吃",
    "这个app的UI太丑了",
    "好吃の不得了 (´・ω・`)",
    "太棒了ヽ(°▽°)ノ",
    "//@someone_else:@another:会好的",
    "差评 https://shop.example/the/and/this/item",
]
OTHER = [
    "この商品はとても良いです。",
    "最高だ",
    "対応最悪",
    "駅前の焼肉店",
    "東京都内の店舗で購入した製品は故障した",
    "배송이 빠르고 품질이 좋아요",
    "Très bon produit, je recommande.",
    "Livraison rapide mais produit decevant",
    "El servicio fue muy malo",
    "Das Gerät ist leider schon kaputt",
    "Was soll das? Die App ist so schlecht",
    "Produto muito bom, chegou rápido",
    "Barangnya bagus, pengiriman cepat",
    "Ottimo prodotto, lo consiglio",
    "Het eten was koud en de bediening traag",
    "Sản phẩm rất tốt",
    "Ürün çok güzel",
    "Excelente",
    "No funciona",
    "No me gusta",
    "Pésimo",
    "Schlecht!",
    "Bahut bekar app hai",
    "Отличный iPhone, всем советую",
    "منتج رائع",
    "สินค้าดีมาก",
    "J'ai adoré Beauty and the Beast, mais la fin est trop longue pour les enfants.",
]
NOTHING = ["", " \n", "...", "12345", "<br>", "https://shop.example/item"]


@pytest.mark.parametrize(
    ("texts", "language"), [(ENGLISH, "en"), (CHINESE, "zh"), (OTHER, "und"), (NOTHING, "und")]
)
def test_languages(texts, language):
    assert dict(zip(texts, languages(texts), strict=True)) == dict.fromkeys(texts, language)


def test_prose_is_found_after_much_markup():
    assert languages(['<img src="a.png">' * 500 + "房间很干净"]) == ["zh"]


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters()))
def test_any_text_has_an_answer(text):
    assert languages([text])[0] in ("en", "zh", "und")
