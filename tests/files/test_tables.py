"""Confusion matrices and plain tables of numbers."""

import pytest

from softcmp import SoftcmpError
from softcmp.files.options import ReadOptions
from softcmp.files.tables import read_confusion_matrix, read_numbers


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (",a,b\na,5,1\nb,2,7\n", ["a", "b"]),
        ("a,b\n5,1\n2,7\n", ["a", "b"]),
        ("a,5,1\nb,2,7\n", ["a", "b"]),
        ("5 1\n2 7\n", [0, 1]),
        ("5 1 6\n2 7 9\n7 8 15\n", [0, 1]),
        ("map,1,2\n1,5,1\n2,2,7\n", ["1", "2"]),
        ("map,1,2,All\n1,5,1,6\n2,2,7,9\nAll,7,8,15\n", ["1", "2"]),
        ("Table 2\n;a;b;Summe\na;5;1;6\nb;2;7;9\nSumme;7;8;15\n", ["a", "b"]),
        (",a,b,Total\na,5,1,6\nb,2,7,9\n", ["a", "b"]),
        (",All,a,b\na,6,5,1\nb,9,2,7\n", ["a", "b"]),
        (",a,b,Total,UA\na,5,1,6,.83\nb,2,7,9,.78\n", ["a", "b"]),
        (
            ",a,b,Total,User's accuracy\na,5,1,6,.83\nb,2,7,9,.78\nTotal,7,8,15,\n"
            "Producer's accuracy,.71,.88,,.8\n",
            ["a", "b"],
        ),
    ],
)
def test_confusion_matrix(save, text, names):
    table, _ = read_confusion_matrix(save(text), ReadOptions())
    assert table.to_numpy().tolist() == [[5, 1], [2, 7]]
    assert list(table.index) == list(table.columns) == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,Total\na,5,1,6\nb,2,7,10\n", "'Total' is not the sum"),
        (";a;b\na;1.234;1\nb;2;7\n", "decimals or thousands"),
        (',a,b\na,"1,234",1\nb,2,7\n', "line 2.*thousands"),
    ],
)
def test_doubtful_counts_are_refused(save, text, message):
    with pytest.raises(SoftcmpError, match=message):
        read_confusion_matrix(save(text), ReadOptions())


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("30 1.5\n50 -2\n40 0.5\n", [0, 1, 2]),
        ("mass,size,kind\n30,1.5,a\n50,-2,b\n40,0.5,a\n", [0, 1, 2]),
        (",plot,u,v\n1,p,30,1.5\n2,q,50,-2\n3,r,40,0.5\n", ["p", "q", "r"]),
    ],
)
def test_features(save, text, ids):
    frame, _ = read_numbers(save(text), ReadOptions())
    assert frame.to_numpy().tolist() == [[30, 1.5], [50, -2], [40, 0.5]]
    assert list(frame.index) == ids
