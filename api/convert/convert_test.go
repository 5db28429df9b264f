package convert_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
)

// Responses carry stored records as they are, so the two must agree for ever.
func TestAStoredRecordIsTheResourceMessage(t *testing.T) {
	for i, r := range modeltest.NewWorld(modeltest.Polar, seed.Fresh(t)).Resources(500) {
		r.Popularity = int32(i % 3 * 100)
		var decoded lbsv1.Resource
		modeltest.Must(t, proto.Unmarshal(record.Append(nil, &r).With(!r.Unavailable, r.Popularity), &decoded))
		if want := convert.ResourceMessage(&r, datum.WGS84); !proto.Equal(&decoded, want) {
			t.Fatalf("the record decodes to\n%v, want\n%v", &decoded, want)
		}
	}
}
