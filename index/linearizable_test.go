package index_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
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

// These tests use one resource as a register. Its value is its RatingCount, or 0 if it is absent.
const registerID = "register"

// registerOp is never a blind write, which would hide what a wrong answer before it left.
type registerOp int

const (
	opRead registerOp = iota
	// opTake deletes the resource, and is refused if it is absent.
	opTake
	// opCreate puts the resource, and is refused if it exists.
	opCreate
	// opRestock keeps the value, and is refused if the resource is absent.
	opRestock
	registerOps
)

type registerCall struct {
	op    registerOp
	value int32
}

type registerAnswer struct {
	value   int32
	refused bool
	// unknown is for a write that the store failed, which may or may not have taken effect.
	unknown bool
}

var errExists = errors.New("it exists")

// run makes the call, and returns an error only for what no register may answer.
func (c registerCall) run(ctx context.Context, ix *index.Index) (answer registerAnswer, err error) {
	next := resource.Resource{ID: registerID, RatingCount: c.value}
	switch c.op {
	case opRead:
		if err := ix.Sync(ctx); err != nil {
			return answer, err
		}
		found, err := ix.GetAll(ctx, registerID)
		return registerAnswer{value: found[registerID].RatingCount}, err
	case opRestock:
		err = ix.SetAvailability(ctx, registerID, true)
	default:
		err = ix.Update(ctx, index.Edit{ID: registerID, Apply: func(current *resource.Resource) (*resource.Resource, error) {
			switch {
			case c.op == opTake && current == nil:
				return nil, index.ErrNotFound
			case c.op == opTake:
				return nil, nil
			case current != nil:
				return nil, errExists
			}
			return &next, nil
		}})
	}
	answer.refused = errors.Is(err, index.ErrNotFound) || errors.Is(err, errExists)
	answer.unknown = errors.Is(err, faultstore.ErrInjected)
	if answer.refused || answer.unknown {
		return answer, nil
	}
	return answer, err
}

// after returns what the call does to a register that nothing else uses.
func (c registerCall) after(value int32) (int32, registerAnswer) {
	switch {
	case c.op == opRead:
		return value, registerAnswer{value: value}
	case c.op == opCreate && value != 0, (c.op == opTake || c.op == opRestock) && value == 0:
		return value, registerAnswer{refused: true}
	case c.op == opRestock:
		return value, registerAnswer{}
	case c.op == opTake:
		return 0, registerAnswer{}
	}
	return c.value, registerAnswer{}
}

var registerModel = porcupine.NondeterministicModel{
	Init: func() []any { return []any{int32(0)} },
	Step: func(value, call, answer any) []any {
		next, want := call.(registerCall).after(value.(int32))
		switch got := answer.(registerAnswer); {
		case got.unknown:
			return []any{value, next}
		case got == want:
			return []any{next}
		}
		return nil
	},
	Equal: func(a, b any) bool { return a == b },
}

// flakyServer is an index on which some appends to the log are lost, some land unacknowledged, and some land late.
type flakyServer struct {
	*index.Index
	// late is held for reading while an append that was reported as failed may still land.
	late sync.RWMutex
}

func newFlakyServer(t *testing.T, s store.Store, random *rand.Rand) *flakyServer {
	faulty := faultstore.Wrap(s)
	server := &flakyServer{Index: modeltest.Open(t, faulty, index.Options{})}
	faulty.SetHook(func(_ store.Table, write faultstore.Write) error {
		// Meanwhile other writes queue, and other servers compete for the entry.
		time.Sleep(100 * time.Microsecond)
		switch random.IntN(10) {
		case 0, 1:
		case 2:
			_ = write()
		case 3:
			server.late.RLock()
			time.AfterFunc(time.Millisecond, func() {
				defer server.late.RUnlock()
				_ = write()
			})
		default:
			return write()
		}
		return faultstore.ErrInjected
	})
	return server
}

// call returns once the call can no longer take effect.
func (s *flakyServer) call(ctx context.Context, call registerCall) (registerAnswer, error) {
	answer, err := call.run(ctx, s.Index)
	if answer.unknown {
		s.awaitLateAppends()
	}
	return answer, err
}

func (s *flakyServer) awaitLateAppends() {
	s.late.Lock()
	defer s.late.Unlock()
}

func TestWritesAreLinearizableWhileAppendsFail(t *testing.T) {
	const servers, clientsEach, callsEach = 3, 3, 300
	s, base := emptyStore(t), seed.Fresh(t)
	var (
		clients sync.WaitGroup
		clock   atomic.Int64
		mu      sync.Mutex
		history []porcupine.Operation
		seen    = map[string]int{}
	)
	for number := range servers {
		server := newFlakyServer(t, s, rand.New(rand.NewPCG(base, uint64(number))))
		for client := number * clientsEach; client < (number+1)*clientsEach; client++ {
			random := rand.New(rand.NewPCG(base+1, uint64(client)))
			clients.Go(func() {
				for range callsEach {
					began := clock.Add(1)
					call := registerCall{op: registerOp(random.IntN(int(registerOps))), value: int32(began)}
					answer, err := server.call(t.Context(), call)
					ended := clock.Add(1)
					if err != nil {
						t.Errorf("%+v: %v", call, err)
						return
					}
					mu.Lock()
					history = append(history, porcupine.Operation{ClientId: client, Input: call, Call: began, Output: answer, Return: ended})
					seen[fmt.Sprintf("refused %t, unknown %t", answer.refused, answer.unknown)]++
					mu.Unlock()
				}
			})
		}
	}
	_, err := refresh.Run(t.Context(), s, refresh.Options{CatalogueOnly: true})
	clients.Wait()
	must(t, err)
	if len(seen) != 3 {
		t.Errorf("the history lacks a kind of answer: %v", seen)
	}
	if result := porcupine.CheckOperationsTimeout(registerModel.ToModel(), history, time.Minute); result != porcupine.Ok {
		t.Errorf("the check of %d calls (%v) says %v", len(history), seen, result)
	}
}

func TestAFailedAppendLeavesNoFalseRefusal(t *testing.T) {
	faulty := faultstore.Wrap(modeltest.Memory(t))
	ix := modeltest.Open(t, faulty, index.Options{})
	must(t, ix.Upsert(t.Context(), resource.Resource{ID: registerID}))
	faulty.SetHook(func(store.Table, faultstore.Write) error {
		// Meanwhile the other takers queue, so that several share the next entry.
		time.Sleep(20 * time.Millisecond)
		return faultstore.ErrInjected
	})
	var takers sync.WaitGroup
	for range 8 {
		takers.Go(func() {
			if answer, err := (registerCall{op: opTake}).run(t.Context(), ix); err != nil || !answer.unknown {
				t.Errorf("nothing was deleted, yet the answer is %+v (%v)", answer, err)
			}
		})
	}
	takers.Wait()
}
