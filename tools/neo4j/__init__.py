"""An embedded Neo4j and the real cypher-shell, from Maven, for the interop test and the benchmark."""

import json
import os
import secrets
import socket
import subprocess
from pathlib import Path

from tools.editor import Json

SOURCE = Path(__file__).resolve().parent
CLASSPATH_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"


class Neo4j:
    def __init__(self, folder: Path) -> None:
        listing = folder / "classpath"
        subprocess.run(["mvn", "-q", "-B", CLASSPATH_GOAL, f"-Dmdep.outputFile={listing}"], cwd=SOURCE, check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = str(free.getsockname()[1])
        self.java, self.password = ["java", "-Xmx4g", "-cp", listing.read_text()], secrets.token_hex(8)
        self.home = folder
        command = [*self.java, str(SOURCE / "Shell.java"), str(folder / "database"), self.port, self.password]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.query("RETURN 1")

    def query(self, statement: str) -> list[Json]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(statement.replace("\n", " ").encode() + b"\n")
        self.process.stdin.flush()
        return list(json.loads(self.process.stdout.readline()))

    def load(self, script: str) -> None:
        """As the manual says, under a locale that is not UTF-8."""
        shell = [
            f"-Duser.home={self.home}",
            "org.neo4j.shell.Main",
            "-u",
            "neo4j",
            "-a",
            f"bolt://127.0.0.1:{self.port}",
        ]
        environment = {**os.environ, "NEO4J_PASSWORD": self.password, "LC_ALL": "C"}
        subprocess.run([*self.java, *shell], input=script.encode(), env=environment, check=True)

    def close(self) -> None:
        self.process.communicate()
