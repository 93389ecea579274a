"""Inputs and outputs in a real PostGIS database."""

import itertools

import pytest
from qgis.core import QgsProviderRegistry, QgsVectorLayer

from tests.processing.servers import postgres
from tests.processing.village import EAST, NORTH, cafes, query
from tests.support import refusal, rows, run

SCHEMAS = (f"s{number}" for number in itertools.count())


class Database:
    """A schema of its own, with 5,000 people in the table ``users``."""

    def __init__(self, address):
        self.address, self.schema = address, next(SCHEMAS)
        metadata = QgsProviderRegistry.instance().providerMetadata("postgres")
        self.sql = metadata.createConnection(address, {}).executeSql
        self.sql(
            f"""CREATE SCHEMA {self.schema};
            CREATE TABLE {self.schema}.users AS SELECT n AS id, n + 7 AS who, 'yes' AS taste,
                'no' AS price,
                ST_Point({EAST} + n % 2000, {NORTH}, 3067)::geometry(Point, 3067) AS geom
            FROM generate_series(1, 5000) AS n;
            ALTER TABLE {self.schema}.users ADD PRIMARY KEY (id)"""
        )

    def uri(self, table, more="key='id'"):
        return f'{self.address} {more} table="{self.schema}"."{table}" (geom)'

    def layer(self, table="users", more="key='id'"):
        return QgsVectorLayer(self.uri(table, more), table, "postgres")

    def count(self, table):
        return self.sql(f"SELECT count(*) FROM {self.schema}.{table}")[0][0]

    def tables(self):
        found = self.sql(f"SELECT tablename FROM pg_tables WHERE schemaname = '{self.schema}'")
        return sorted(name for (name,) in found)


@pytest.fixture(scope="module")
def server():
    with postgres() as address:
        yield address


@pytest.fixture
def db(server):
    return Database(server)


@pytest.mark.parametrize("prefix", ["postgis:", "postgres://"])
@pytest.mark.parametrize("key", ["key='id'", ""])
def test_outputs_are_written_labelled_and_can_be_used_again(db, ledger, prefix, key):
    inputs = query(USERS=db.layer(), POIS=cafes(id=[4, 5, 6]), DATASET_NAME=None, K=3)
    outputs = {name: prefix + db.uri(name.lower(), key) for name in ("CLUSTERS", "RESULTS")}
    found = run("privatequery", **inputs, **outputs)
    assert db.tables() == ["clusters", "results", "users"]
    assert db.count("results") == 3 * db.count("clusters") > 3
    assert "differential privacy" in db.layer("results", "").metadata().abstract()
    assert set(rows(db.layer("results", ""), "id_2" if key else "id")) == {4, 5, 6}
    again = run("selectplaces", "RESULTS", **inputs, CLUSTERS=found["CLUSTERS"])["RESULTS"]
    assert "no further epsilon" in again.metadata().abstract()
    assert ledger.entries()[0].dataset.endswith(f"/postgres/{db.schema}.users")
    run("exactquery", **inputs, CLUSTERS=outputs["CLUSTERS"])
    assert db.layer("clusters", "").metadata().abstract().startswith("Confidential")


def test_an_output_cannot_replace_an_input_under_any_name(db, ledger):
    db.sql(f"CREATE VIEW {db.schema}.adults AS SELECT * FROM {db.schema}.users")
    picked = f"{db.address} key='id' table=\"(SELECT * FROM {db.schema}.users)\" (geom)"
    for users in (db.layer(), QgsVectorLayer(picked, "query", "postgres"), db.layer("adults")):
        for target in (
            f"postgis:{db.uri('users')}",
            f"postgres://sslmode=disable {db.uri('users', '')}",
        ):
            assert refusal("privatequery", **query(USERS=users, CLUSTERS=target)).startswith(
                ("CLUSTERS: this output would overwrite USERS", "CLUSTERS: the output cannot be")
            )
    assert (db.count("users"), ledger.entries()) == (5000, [])


def test_two_outputs_cannot_share_a_table(db):
    outputs = {"CLUSTERS": f"postgis:{db.uri('a')}", "RESULTS": f"postgres://{db.uri('a', '')}"}
    assert "would overwrite CLUSTERS" in refusal("exactquery", **query(**outputs))


def test_a_missing_schema_or_right_spends_nothing(db, ledger):
    db.sql(f"CREATE ROLE guest_{db.schema} LOGIN")
    nowhere = db.uri("a").replace(f'"{db.schema}"', '"nowhere"')
    forbidden = db.uri("a").replace("analyst", f"guest_{db.schema}")
    for target in (nowhere, forbidden):
        message = refusal("privatequery", **query(CLUSTERS=f"postgis:{target}"))
        assert "Check the schema and your rights" in message
    assert (db.tables(), ledger.entries()) == (["users"], [])


def test_the_tables_key_is_a_row_number(db):
    assert "only numbers the rows" in refusal(
        "privatequery", **query(USERS=db.layer(), USER_ID="id")
    )


@pytest.mark.parametrize("more", ["key='id'", "key='id' estimatedmetadata=true"])
def test_a_connection_that_is_cut_spends_nothing(db, ledger, more):
    db.sql(
        f"""CREATE FUNCTION {db.schema}.hang_up() RETURNS text STABLE LANGUAGE sql
            AS 'SELECT pg_terminate_backend(pg_backend_pid())::text || pg_sleep(1)';
        CREATE VIEW {db.schema}.cut AS SELECT id, who, price, geom,
            CASE WHEN id = 4500 THEN {db.schema}.hang_up() ELSE taste END AS taste
        FROM {db.schema}.users"""
    )
    message = refusal("privatequery", **query(USERS=db.layer("cut", more)))
    assert message.startswith("USERS: the layer could not be read to its end")
    assert ledger.entries() == []


def test_a_count_that_is_too_high_is_no_fault(db):
    db.sql(f"ANALYZE {db.schema}.users")
    users = db.layer(more="key='id' estimatedmetadata=true")
    db.sql(f"DELETE FROM {db.schema}.users WHERE id > 100")
    assert users.featureCount() == 5000
    assert run("exactquery", "MEMBERS", **query(USERS=users))["MEMBERS"].featureCount() == 100
