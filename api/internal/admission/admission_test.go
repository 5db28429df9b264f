package admission

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

func TestAShareIsBoundedByItselfAndByTheWhole(t *testing.T) {
	whole := NewPlaces(3, nil)
	a, b := NewPlaces(2, whole), NewPlaces(2, whole)
	got := [...]bool{a.Enter(), a.Enter(), a.Enter(), b.Enter(), b.Enter()}
	if got != [...]bool{true, true, false, true, false} || a.Taken() != 2 || b.Taken() != 1 || whole.Taken() != 3 {
		t.Fatalf("entered %v, and %d + %d of %d are taken", got, a.Taken(), b.Taken(), whole.Taken())
	}
	a.SetLimit(1)
	a.Leave()
	if a.Enter() || !b.Enter() {
		t.Error("the place that was left went to the share that is at its new limit")
	}
}

func TestAnAllowancePassesALumpAndThenWaitsUntilItIsPaid(t *testing.T) {
	start := time.Now()
	a := NewAllowance(10, 2*time.Second)
	// However long it was unused, it has saved only 20.
	a.Spend(start, 50)
	if a.Left(start.Add(2900*time.Millisecond)) || !a.Left(start.Add(3*time.Second)) {
		t.Error("a debt of 30 at 10 a second was not paid in 3 s")
	}
	tiny := NewAllowance(1e-300, time.Second)
	tiny.Spend(start, 1)
	if tiny.Left(start.Add(time.Hour)) {
		t.Error("a tiny rate overflowed")
	}
}

func TestTheLastHolderFreesThePlaceAndTheBytes(t *testing.T) {
	var (
		hold   Hold
		memory Memory
		places = NewPlaces(1, nil)
	)
	if !hold.Take(places, &memory) || !hold.Join() || new(Hold).Take(places, &memory) {
		t.Fatal("one place was not taken exactly once")
	}
	hold.AddRequest(30)
	hold.SetRequest(100)
	hold.AddAnswer(50)
	hold.Sent(20)
	hold.Release()
	if memory.Held() != 130 || places.Taken() != 1 {
		t.Errorf("with a holder left: %d bytes, %d places", memory.Held(), places.Taken())
	}
	hold.Release()
	hold.AddAnswer(7)
	if hold.Join() || memory.Held() != 0 || places.Taken() != 0 {
		t.Errorf("with none: %d bytes, %d places", memory.Held(), places.Taken())
	}
}

func TestAFullKeyStillPassesSmallCalls(t *testing.T) {
	var large, small Hold
	places, memory := NewPlaces(2, nil), &Memory{Limit: 1 << 20}
	large.Take(places, memory)
	small.Take(places, memory)
	got := [...]bool{large.AddAnswer(2 << 20), large.AddAnswer(1), small.AddRequest(freeBytes), small.AddRequest(1)}
	if got != [...]bool{true, false, true, false} {
		t.Errorf("passed %v", got)
	}
}

func TestPartsAreCountedWithoutDecoding(t *testing.T) {
	file := &descriptorpb.FileDescriptorProto{
		Dependency: []string{"a", "b"},
		Service:    []*descriptorpb.ServiceDescriptorProto{{Name: new("s"), Method: []*descriptorpb.MethodDescriptorProto{{}, {}}}},
	}
	encoded, err := proto.Marshal(file)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ got, want Parts }{
		"proto":           {PartsOfProto(encoded, file.ProtoReflect().Descriptor()), Parts{Values: 6, Objects: 3}},
		"proto cut short": {PartsOfProto(encoded[:len(encoded)-1], file.ProtoReflect().Descriptor()), Parts{Values: 2}},
		"JSON":            {PartsOfJSON([]byte(`{"a": [{}, {}], "b": "\",{["}`)), Parts{Values: 6, Objects: 3}},
		"query":           {PartsOfQuery([]byte("a=1,2&b=3")), Parts{Values: 2}},
	} {
		if c.got != c.want {
			t.Errorf("%s: %+v, want %+v", name, c.got, c.want)
		}
	}
}
