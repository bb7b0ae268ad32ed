package dev.locksmith.spring

import dev.locksmith.LockLostException
import dev.locksmith.spring.Locked.WhenBusy
import dev.locksmith.testkit.TestLocks
import java.time.Duration
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.Timeout
import org.junit.jupiter.api.condition.DisabledIfSystemProperty
import org.springframework.context.annotation.AnnotationConfigApplicationContext

@Timeout(120)
@DisabledIfSystemProperty(
    named = "boot3",
    matches = ".*",
    disabledReason = "It is compiled by a later Kotlin than Boot 3.5 brings",
)
class CoroutinesTest {
    open class Orders {
        @Locked("order/#{#id}")
        open suspend fun <T> ship(body: suspend () -> T, id: Int = 1): T = body()

        @Locked(value = "order/1", whenBusy = WhenBusy.SKIP)
        open suspend fun skipping(): String? = "ran"

        @Locked(value = "order/1", whenBusy = WhenBusy.SKIP)
        open suspend fun skippingQuietly() {}

        @Locked("order/1")
        open fun tokens(): Flow<Long> = flow {
            repeat(2) {
                delay(1)
                emit(CurrentLease.get().token())
            }
        }

        @Locked(names = ["order/1", "order/2"])
        open suspend fun names(): Flow<String> {
            val name = CurrentLease.get().name()
            return flow { emit(name) }
        }

        @Locked("order/1")
        open fun blocking(): Long = CurrentLease.get().token()
    }

    open class SkipsAValue {
        @Locked(value = "order/1", whenBusy = WhenBusy.SKIP)
        open suspend fun run(): String = "ran"
    }

    private val store = TestLocks.create()
    private val context = start(Orders::class.java)
    private val orders = context.getBean(Orders::class.java)

    private fun start(bean: Class<*>) =
        AnnotationConfigApplicationContext().apply {
            beanFactory.registerSingleton("locks", store.locks())
            register(bean, LocksmithAutoConfiguration::class.java)
            refresh()
        }

    private fun holders() = store.rival().holders("order/1")

    @AfterEach
    fun stop() {
        context.close()
        store.close()
    }

    @Test
    fun theLeaseFollowsTheFunctionAcrossThreadsAndIntoNestedCalls(): Unit = runBlocking {
        val tokens = orders.ship({
            delay(1)
            listOf(
                holders().single().token(),
                withContext(Dispatchers.IO) { CurrentLease.get().token() },
                orders.ship({ CurrentLease.get().token() }),
                orders.blocking(),
            )
        })
        assertThat(tokens.toSet()).hasSize(1)
        assertThat(holders()).isEmpty()
        assertThatThrownBy { CurrentLease.get() }.isInstanceOf(IllegalStateException::class.java)
    }

    @Test
    fun callsOnOneThreadExcludeEachOther(): Unit = runBlocking {
        var inside = 0
        val seen = List(10) {
            async {
                orders.ship({
                    inside++
                    delay(2)
                    inside--
                })
            }
        }
        assertThat(seen.awaitAll()).containsOnly(1)
    }

    @Test
    fun aCancelledFunctionKeepsTheLockUntilItHasEnded(): Unit = runBlocking {
        val began = CompletableDeferred<Unit>()
        val mayEnd = CompletableDeferred<Unit>()
        val caller = launch {
            orders.ship({
                withContext(NonCancellable) {
                    began.complete(Unit)
                    mayEnd.await()
                }
            })
        }
        began.await()
        caller.cancelAndJoin()
        assertThat(store.rival().lock("order/1").tryAcquire(Duration.ofMillis(100))).isEmpty()
        mayEnd.complete(Unit)
        assertThat(orders.ship({ "next" })).isEqualTo("next")
    }

    @Test
    fun aLossCancelsTheFunctionAndIsThrown() {
        var ended = false
        assertThatThrownBy {
                runBlocking {
                    orders.ship<Unit>({
                        try {
                            store.loseLeases("order/1")
                            awaitCancellation()
                        } finally {
                            ended = true
                        }
                    })
                }
            }
            .isInstanceOf(LockLostException::class.java)
        assertThat(ended).isTrue()
    }

    @Test
    fun aSkippedFunctionGivesNullIfItMay(): Unit = runBlocking {
        store.rival().lock("order/1").acquire().use {
            assertThat(orders.skipping()).isNull()
            orders.skippingQuietly()
        }
        assertThat(orders.skipping()).isEqualTo("ran")
        assertThatThrownBy { start(SkipsAValue::class.java) }.hasMessageContaining("no value to give")
    }

    @Test
    fun eachCollectionOfAFlowHasALock(): Unit = runBlocking {
        val tokens = orders.tokens()
        assertThat(holders()).isEmpty()
        val seen = tokens.toList() + tokens.toList()
        assertThat(seen.groupBy { it }.values.map { it.size }).containsExactly(2, 2)
        assertThat(orders.names().toList()).containsExactly("order/1, order/2")
        assertThat(holders()).isEmpty()
    }
}
