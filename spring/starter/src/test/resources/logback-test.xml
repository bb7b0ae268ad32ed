<?xml version="1.0" encoding="UTF-8"?>
<!-- The tests provoke failures on purpose. -->
<configuration>
  <root level="OFF"/>
</configuration>
