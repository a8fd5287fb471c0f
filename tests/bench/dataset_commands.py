"""The dataset commands."""

from jobs import bare_decode
from support import BUILD
from timing import OUT, command, imgpre, milliseconds, race


def datasets(table, inputs):
    table.section("Dataset commands")
    if table.wants("pack"):
        tar = command("tar", "chf", OUT / "x.tar", "-C", inputs.photos, ".")
        times = race(imgpre("pack", inputs.photos, "-o", OUT / "%d.tar"), tar, rounds=25)
        table.cost("`pack`", "`tar cf`", *times, 1.5)

    for line in filter(table.wants, ["stats", "check", "check --duplicates --near 6"]):
        times = race(imgpre(line, inputs.photos), bare_decode(inputs.files))
        table.cost(f"`{line}`", "bare libjpeg-turbo decode", *times, 1.25)

    if table.wants("near"):
        searches = (command(BUILD / "tests/bench/near_search", n) for n in (10**6, 10**5))
        million, tenth = race(*searches, rounds=3)
        result = f"{milliseconds(million)}, {million / tenth:.0f}x the time for 100,000"
        table.fact("near duplicates among a million hashes", result, "all pairs: 100x")
