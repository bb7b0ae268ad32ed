package dev.locksmith.server.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TicketMapTest {
  @Test
  void itAgreesWithAHashMap() {
    Random random = new Random(1);
    TicketMap tickets = new TicketMap();
    Map<Long, Ticket> model = new HashMap<>();
    for (int step = 0; step < 50_000; step++) {
      long id = random.nextLong(-500, 500) << (16 * random.nextInt(3));
      assertThat(tickets.get(id)).isSameAs(model.get(id));
      if (model.containsKey(id)) {
        tickets.remove(model.remove(id));
      } else {
        Ticket ticket = new Ticket("name", 0, 0);
        ticket.id = id;
        tickets.add(ticket);
        model.put(id, ticket);
      }
      assertThat(tickets.size()).isEqualTo(model.size());
    }
    assertThat(tickets.toList()).containsExactlyInAnyOrderElementsOf(model.values());
  }
}
