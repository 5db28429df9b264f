package record

import (
	"bytes"
	"testing"

	"lbs/index/resource"
)

func TestDifferencesLeaveOutWhatIsShared(t *testing.T) {
	a := resource.Resource{ID: "h1", Name: "same", Price: new(1.0), Tags: []string{"x", "y"}, Attributes: map[string]string{"k": "v"}}
	b := resource.Resource{ID: "h1", Name: "same", Rating: new(2.0), Tags: []string{"x"}, Unavailable: true}
	ofA, ofB := Differences(Append(nil, &a), Append(nil, &b))
	a.ID, a.Name, b.ID, b.Name = "", "", "", ""
	if !bytes.Equal(ofA, Append(nil, &a)) || !bytes.Equal(ofB, Append(nil, &b)) {
		t.Errorf("got %+v and %+v", ofA.Resource(), ofB.Resource())
	}
}
