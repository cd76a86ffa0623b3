from hypothesis import given
from hypothesis import strategies as st

from dronewatch.outputs.standing import Standing

LINKS = st.tuples(st.sampled_from(["roof", "mast"]), st.integers(1, 2), st.booleans())


@given(st.lists(LINKS | st.just("stop"), max_size=40))
def test_whenever_a_sink_stops_each_link_appears_before_it_stays_or_goes(steps):
    standing, tracked, believed = Standing(), set(), set()

    def tell(message):
        if told := standing.follow(message):
            link = told["source"], told["id"]
            assert (told["event"] == "appeared") == (link not in believed)
            (believed.remove if told["event"] == "gone" else believed.add)(link)

    for step in [*steps, "stop"]:
        if step == "stop":
            for ending in standing.endings():
                tell(ending)
            assert not believed
            continue
        source, id, stays = step
        kind = "appeared" if (source, id) not in tracked else "updated" if stays else "gone"
        (tracked.remove if kind == "gone" else tracked.add)((source, id))
        tell({"event": kind, "source": source, "id": id})
        assert ((source, id) in believed) == (kind != "gone")
