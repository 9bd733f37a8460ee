from iwsltmt.text.schemes.whole import Whole

COUNTS = {"parlare": 9, "parlo": 1, "parlamento": 3, "par": 50, "10000": 4, "casa": 7}


def test_relatives_share_a_stem_and_the_nearest_is_cheapest():
    costs = Whole(Whole.learn(COUNTS)).relatives("parlava")
    assert sorted(costs, key=costs.get) == ["parlare", "parlo"]


def test_short_words_and_numbers_have_no_relatives():
    scheme = Whole(Whole.learn(COUNTS))
    assert [scheme.relatives(word) for word in ("cas", "10001", "casa.it")] == [{}, {}, {}]
