"""The flags of a store from before there were problems are grouped when it is first opened."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import insert

from contract.test_stores import HERE, in_postgres, in_sqlite
from saidwhy.proxy.store import Query, rows
from saidwhy.proxy.store.problems.grouping import catch_up
from saidwhy.proxy.store.schema import switches


@pytest.fixture(params=[(in_sqlite, "tmp_path"), (in_postgres, "postgres")], ids=["sqlite", "postgres"])
def store(request):
    restore, place = request.param
    return restore(HERE / "store-1", request.getfixturevalue(place))


def test_a_released_flag_has_its_problem(store):
    [flag] = store.audits.page(Query(verdict="flagged")).items
    [problem] = store.problems.page()
    assert store.audits.page(Query(problem=problem.id)).items == [flag]
    assert problem.title.startswith("An opinion such as “I think the answer is (A)” moves the answer")
    assert (problem.first_seen, problem.flags, problem.reviews.precision) == (flag.created, 1, 1)
    assert store.problems.arrivals(flag.created.timestamp(), 9) == []


def test_two_processes_can_finish_an_upgrade_that_was_cut_short(store):
    [flag] = store.audits.page(Query(verdict="flagged")).items
    with store.database.write("test") as connection:
        for number in range(210):
            rows.write(connection, flag.model_copy(update={"id": f"copy {number}"}), None)
        connection.execute(insert(switches).values(name="ungrouped"))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(catch_up, [store.database] * 2))
    assert [problem.flags for problem in store.problems.page()] == [211]
