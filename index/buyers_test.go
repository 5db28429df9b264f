package index_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

// stock is the units left on each of a hotel's nights.
type stock [3]int32

// trade changes the units of a hotel's nights from one up to another. One of no nights reads them.
type trade struct {
	hotel    string
	from, to int
	change   int32
}

type tradeAnswer struct {
	soldOut bool
	read    stock
}

// stockModel has hotels that each begin with the same stock.
func stockModel(first stock) porcupine.Model {
	return porcupine.Model{
		Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
			byHotel := map[string][]porcupine.Operation{}
			for _, op := range history {
				hotel := op.Input.(trade).hotel
				byHotel[hotel] = append(byHotel[hotel], op)
			}
			return slices.Collect(maps.Values(byHotel))
		},
		Init: func() any { return first },
		Step: func(state, input, output any) (bool, any) {
			next, call, answer := state.(stock), input.(trade), output.(tradeAnswer)
			if call.from == call.to {
				return answer.read == next, state
			}
			for day := call.from; day < call.to; day++ {
				next[day] += call.change
				if next[day] < 0 {
					return answer.soldOut, state
				}
			}
			return !answer.soldOut, next
		},
	}
}

// market is flaky servers on one store, and the history of their buyers.
type market struct {
	t *testing.T
	// restarting is held while a server is killed and replaced.
	restarting sync.RWMutex
	servers    [3]*flakyServer

	clock, doubts, soldOut atomic.Int64
	mu                     sync.Mutex
	history                []porcupine.Operation
}

// insist repeats a call on any servers until one answers.
func (m *market) insist(random *rand.Rand, call func(*index.Index) error) error {
	for {
		m.restarting.RLock()
		server := m.servers[random.IntN(len(m.servers))]
		m.restarting.RUnlock()
		err := call(server.Index)
		failures := []error{faultstore.ErrInjected, index.ErrClosed, context.Canceled, store.ErrUnavailable}
		if m.t.Context().Err() != nil || !slices.ContainsFunc(failures, func(failure error) bool { return errors.Is(err, failure) }) {
			return err
		}
		m.doubts.Add(1)
		server.awaitLateAppends()
	}
}

// do makes a trade by a call that is safe to repeat, and repeats it if it succeeds.
func (m *market) do(random *rand.Rand, call trade, run func(*index.Index, *tradeAnswer) error) (answer tradeAnswer) {
	began := m.clock.Add(1)
	err := m.insist(random, func(ix *index.Index) error { return run(ix, &answer) })
	ended := m.clock.Add(1)
	if answer.soldOut = errors.Is(err, index.ErrSoldOut); answer.soldOut {
		m.soldOut.Add(1)
	} else if err = errors.Join(err, m.insist(random, func(ix *index.Index) error { return run(ix, new(tradeAnswer)) })); err != nil {
		m.t.Errorf("%+v: %v", call, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.history = append(m.history, porcupine.Operation{Input: call, Call: began, Output: answer, Return: ended})
	return answer
}

func (m *market) reserve(random *rand.Rand, bookingID string, call trade) (sold bool) {
	r := booking(bookingID, call.hotel, call.from, call.to)
	r.Units = -call.change
	return !m.do(random, call, func(ix *index.Index, _ *tradeAnswer) error {
		_, err := ix.Reserve(m.t.Context(), r)
		return err
	}).soldOut
}

func (m *market) read(random *rand.Rand, hotel string) stock {
	return m.do(random, trade{hotel: hotel}, func(ix *index.Index, answer *tradeAnswer) error {
		if err := ix.Sync(m.t.Context()); err != nil {
			return err
		}
		nights, err := ix.Calendar(m.t.Context(), hotel)
		for day, n := range nights {
			answer.read[day] = *n.Units
		}
		return err
	}).read
}

// shop is one buyer, who joins the rush for one hotel, and then books and cancels at another.
func (m *market) shop(random *rand.Rand, buyer int, hotel string) {
	const stays = 8
	m.reserve(random, fmt.Sprint("rush ", buyer), trade{"rushed", 0, len(stock{}), -1})
	for number := range stays {
		bookingID := fmt.Sprint(buyer, " ", number)
		call := trade{hotel: hotel, from: random.IntN(len(stock{})), change: -3 - random.Int32N(4)}
		call.to = call.from + 1 + random.IntN(len(stock{})-call.from)
		sold := m.reserve(random, bookingID, call)
		m.read(random, hotel)
		if sold {
			call.change = -call.change
			m.do(random, call, func(ix *index.Index, _ *tradeAnswer) error { return ix.Release(m.t.Context(), bookingID) })
		}
	}
}

func TestBuyersAreLinearizableWhileAppendsFailAndServersDie(t *testing.T) {
	const buyers, units = 50, 10
	s, base, m := emptyStore(t), seed.Fresh(t), &market{t: t}
	// After the rush the buyers spread out, since the check's time is exponential in the calls that overlap at one hotel.
	hotels := []string{"a", "b", "c", "d", "e", "f", "g", "h", "rushed"}
	var (
		resources []resource.Resource
		nights    []resource.Night
	)
	for _, id := range hotels {
		resources = append(resources, resource.Resource{ID: id})
		nights = append(nights, night(id, 0, 100, units), night(id, 1, 100, units), night(id, 2, 100, units))
	}
	modeltest.Import(t, s, resources...)
	modeltest.ImportNights(t, s, nights...)
	random := rand.New(rand.NewPCG(base, 0))
	start := func() *flakyServer { return newFlakyServer(t, s, rand.New(rand.NewPCG(base, random.Uint64()))) }
	for i := range m.servers {
		m.servers[i] = start()
	}
	var (
		shopping sync.WaitGroup
		finished atomic.Int32
	)
	for buyer := range buyers {
		shopping.Go(func() {
			defer finished.Add(1)
			m.shop(rand.New(rand.NewPCG(base+1, uint64(buyer))), buyer, hotels[buyer%(len(hotels)-1)])
		})
	}
	// A kill comes after so many starts and ends of calls, however slow the store is.
	const ticksPerKill, killsPerRefresh = 60, 4
	kills := 0
	for finished.Load() < buyers {
		if m.clock.Load() < int64(kills*ticksPerKill) {
			time.Sleep(time.Millisecond)
			continue
		}
		victim := &m.servers[random.IntN(len(m.servers))]
		m.restarting.Lock()
		(*victim).Close()
		(*victim).awaitLateAppends()
		*victim = start()
		m.restarting.Unlock()
		kills++
		if kills%killsPerRefresh == 0 {
			_, err := refresh.Run(t.Context(), s, refresh.Options{CatalogueOnly: true})
			must(t, err)
		}
	}
	shopping.Wait()
	for _, hotel := range hotels {
		m.read(random, hotel)
	}
	if left := m.read(random, "rushed"); left != (stock{}) || m.doubts.Load() == 0 || m.soldOut.Load() <= buyers-units {
		t.Errorf("the rush left %v; %d calls failed, and %d were sold out", left, m.doubts.Load(), m.soldOut.Load())
	}
	if result := porcupine.CheckOperationsTimeout(stockModel(stock{units, units, units}), m.history, time.Minute); result != porcupine.Ok {
		t.Errorf("the check of %d calls says %v", len(m.history), result)
	}
	t.Logf("%d calls, %d sold out, %d failed attempts, %d kills", len(m.history), m.soldOut.Load(), m.doubts.Load(), kills)
}
