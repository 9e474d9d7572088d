<!-- Neo4j is under the GPL. It is a test tool here, and is never shipped. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tracer</groupId>
  <artifactId>neo4j-interop</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>5.26.30</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>cypher-shell</artifactId>
      <version>5.26.30</version>
    </dependency>
  </dependencies>
</project>
