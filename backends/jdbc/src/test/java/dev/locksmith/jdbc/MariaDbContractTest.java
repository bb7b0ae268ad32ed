package dev.locksmith.jdbc;

class MariaDbContractTest extends SqlContract {
  @Override
  TestDatabase startDatabase() throws Exception {
    return TestDatabase.start("mariadb", "--default-time-zone=+09:30");
  }
}
