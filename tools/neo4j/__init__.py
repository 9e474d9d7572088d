"""An embedded Neo4j, from Maven, for the interop test and the benchmark."""

import json
import subprocess
from pathlib import Path

from tools.editor import Json

SOURCE = Path(__file__).resolve().parent
CLASSPATH_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"


class Neo4j:
    def __init__(self, folder: Path) -> None:
        listing = folder / "classpath"
        subprocess.run(["mvn", "-q", "-B", CLASSPATH_GOAL, f"-Dmdep.outputFile={listing}"], cwd=SOURCE, check=True)
        command = ["java", "-Xmx4g", "-cp", listing.read_text(), str(SOURCE / "Shell.java"), str(folder / "database")]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def query(self, statement: str) -> list[Json]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(statement.replace("\n", " ").encode() + b"\n")
        self.process.stdin.flush()
        return list(json.loads(self.process.stdout.readline()))

    def load(self, script: str) -> None:
        for statement in script.split(";\n")[:-1]:
            self.query(statement)

    def close(self) -> None:
        self.process.communicate()
