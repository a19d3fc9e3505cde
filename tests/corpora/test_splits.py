import pytest

from whenabouts.corpora.splits import HELD_OUT, is_held_out, is_sampled


@pytest.mark.parametrize("pattern", ["{:05}", "doc{}", "wsj_{:05}", "docid_AFP_ENG_19970402.{:05}"])
@pytest.mark.parametrize("share", [0.02, 0.2, 0.5])
def test_a_sample_has_its_share_of_the_held_out_documents(pattern, share):
    sampled = [name for name in map(pattern.format, range(30_000)) if is_sampled(name, share)]
    assert len(sampled) / 30_000 == pytest.approx(share, rel=0.15)
    assert sum(map(is_held_out, sampled)) / len(sampled) == pytest.approx(HELD_OUT, abs=0.04)


def test_a_larger_sample_holds_the_smaller():
    small, large = ({n for n in range(500) if is_sampled(f"doc{n}", share)} for share in (0.1, 0.3))
    assert small < large


def test_the_shipped_models_held_out_documents_stay_the_same():
    assert [n for n in range(60) if is_held_out(f"doc{n}")] == [0, 8, 19, 40, 44, 50, 54, 58]
