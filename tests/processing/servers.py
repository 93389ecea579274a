"""A real PostgreSQL on a private socket, and mocks of two web services on this machine."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.processing.village import EAST, NORTH

PEOPLE, PAGE = 300, 100


def postgres_programs():
    """Return the folder of a server that has PostGIS: Debian's, or else the one on the PATH."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), shutil.which("pg_ctl")]
    for folder in (Path(each).parent for each in found if each):
        shared = subprocess.run(
            [folder / "pg_config", "--sharedir"], capture_output=True, check=True
        )
        if Path(shared.stdout.decode().strip(), "extension/postgis.control").exists():
            return folder
    assert not os.environ.get("CI"), "PostgreSQL with PostGIS is not installed"
    return pytest.skip("needs PostgreSQL with PostGIS")


@contextmanager
def postgres():
    """Yield the address of a new, empty server."""
    programs, user = postgres_programs(), "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:  # the server refuses to run as root
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [programs / program, *arguments]
            plain = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "PGDATA": f"{folder}/data"}
            subprocess.run(
                command, user=user, cwd=folder, env=plain, capture_output=True, check=True
            )

        call("initdb", "--no-sync", "--auth=trust", "--username=analyst", "--encoding=UTF8")
        options = f"-k {folder} -c listen_addresses='' -c fsync=off"
        call("pg_ctl", "-o", options, "-l", f"{folder}/log", "start")
        try:
            call(
                "psql", "-h", folder, "-U", "analyst", "-c", "CREATE EXTENSION postgis", "postgres"
            )
            yield f"dbname='postgres' host={folder} port=5432 user='analyst'"
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


CAPABILITIES = """<wfs:WFS_Capabilities version="2.0.0" xmlns:wfs="http://www.opengis.net/wfs/2.0"
 xmlns:ows="http://www.opengis.net/ows/1.1"><ows:OperationsMetadata>
<ows:Operation name="GetFeature"><ows:Constraint name="CountDefault"><ows:NoValues/>
<ows:DefaultValue>{page}</ows:DefaultValue></ows:Constraint></ows:Operation>
<ows:Constraint name="ImplementsResultPaging"><ows:NoValues/>
<ows:DefaultValue>TRUE</ows:DefaultValue>
</ows:Constraint></ows:OperationsMetadata><FeatureTypeList><FeatureType><Name>my:people</Name>
<DefaultCRS>urn:ogc:def:crs:EPSG::3067</DefaultCRS><ows:WGS84BoundingBox>
<ows:LowerCorner>24 60</ows:LowerCorner><ows:UpperCorner>26 61</ows:UpperCorner>
</ows:WGS84BoundingBox></FeatureType></FeatureTypeList></wfs:WFS_Capabilities>"""
SCHEMA = """<xsd:schema xmlns:my="urn:my" xmlns:gml="http://www.opengis.net/gml/3.2"
 xmlns:xsd="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:my">
<xsd:complexType name="peopleType"><xsd:complexContent>
<xsd:extension base="gml:AbstractFeatureType">
<xsd:sequence><xsd:element name="who" type="xsd:int"/><xsd:element name="taste" type="xsd:string"/>
<xsd:element name="price" type="xsd:string"/><xsd:element name="home" type="gml:PointPropertyType"/>
</xsd:sequence></xsd:extension></xsd:complexContent></xsd:complexType>
<xsd:element name="people" substitutionGroup="gml:_Feature" type="my:peopleType"/></xsd:schema>"""
COLLECTION = """<wfs:FeatureCollection xmlns:wfs="http://www.opengis.net/wfs/2.0" xmlns:my="urn:my"
 xmlns:gml="http://www.opengis.net/gml/3.2" numberMatched="{matched}" numberReturned="{returned}"
>{members}</wfs:FeatureCollection>"""
MEMBER = """<wfs:member><my:people gml:id="people.{n}"><my:home><gml:Point gml:id="p.{n}"
 srsName="urn:ogc:def:crs:EPSG::3067"><gml:pos>{x} {y}</gml:pos></gml:Point></my:home>
<my:who>{n}</my:who><my:taste>yes</my:taste><my:price>no</my:price></my:people></wfs:member>"""


def _wfs(asked, service):
    """Return the rows that a request asks for, and the answer."""
    if asked["request"] != "GetFeature":
        return [], CAPABILITIES.format(page=PAGE) if "Capab" in asked["request"] else SCHEMA
    first, count = int(asked.get("startindex", 0)), int(asked.get("count", PAGE))
    rows = [] if asked.get("resulttype") == "hits" else range(PEOPLE)[first : first + count]
    members = "".join(MEMBER.format(n=n, x=EAST + n, y=NORTH) for n in rows)
    matched = PEOPLE if service.counts else "unknown"
    return rows, COLLECTION.format(matched=matched, returned=len(rows), members=members)


def _arcgis(asked, _service):
    where = {"spatialReference": {"wkid": 3067}}
    if asked.get("returnidsonly"):
        return [], json.dumps({"objectIdFieldName": "OBJECTID", "objectIds": [*range(PEOPLE)]})
    kinds = {"OBJECTID": "OID", "who": "Integer", "taste": "String", "price": "String"}
    rows = [int(n) for n in re.findall(r"\d+", asked.get("objectids", ""))]
    answer = where | {
        "name": "people",
        "type": "Feature Layer",
        "geometryType": "esriGeometryPoint",
        "capabilities": "Query",
        "maxRecordCount": PAGE,
        "extent": where | {"xmin": EAST, "ymin": NORTH, "xmax": EAST + PEOPLE, "ymax": NORTH + 1},
        "fields": [{"name": name, "type": f"esriFieldType{kind}"} for name, kind in kinds.items()],
        "features": [
            {
                "attributes": {"OBJECTID": n, "who": n, "taste": "yes", "price": "no"},
                "geometry": {"x": EAST + n, "y": NORTH},
            }
            for n in rows
        ],
    }
    return rows, json.dumps(answer)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        asked = {name.lower(): value for name, value in parse_qsl(address.query)}
        rows, text = (_wfs if address.path == "/wfs" else _arcgis)(asked, self.server)
        failed = self.server.fails and any(row >= 2 * PAGE for row in rows)
        self.send_response(503 if failed else 200)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(b"" if failed else text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def web_service(*, fails, counts=True):
    """Yield the address of a service of people which, if it `fails`, cannot give its last page."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.fails, server.counts = fails, counts
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
