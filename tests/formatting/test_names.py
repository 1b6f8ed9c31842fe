"""Cluster names."""

import pytest

from hctrace.formatting.names import format_cluster

MEMBERS = [str(number) for number in range(1, 51)]


@pytest.mark.parametrize(
    ("members", "width", "expected"),
    [
        (["a,b"], 24, "a,b"),
        (["4", "5"], 24, "{4,5}"),
        (["a,b", "c"], 24, '{"a,b",c}'),
        (MEMBERS, 24, "{1 & 49 more}"),
        (MEMBERS, 40, "{1,2,3,4 & 46 more}"),
        (MEMBERS[:5], 11, "{1,2,3,4,5}"),
        (["a very long name", "b"], 8, "{a very long name & 1 more}"),
        (MEMBERS, None, "{" + ",".join(MEMBERS) + "}"),
    ],
)
def test_a_name_lists_or_counts_every_member(members, width, expected):
    assert format_cluster(members, width) == expected
