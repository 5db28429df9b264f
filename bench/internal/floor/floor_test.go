package floor

import (
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/bench/internal/system"
	"lbs/bench/internal/workload"
)

func TestEachProtocolCarriesTheWholeAnswer(t *testing.T) {
	response := &lbsv1.NearbyResponse{Results: []*lbsv1.Result{{Resource: &lbsv1.Resource{Id: "a", Lat: new(1.0), Lon: new(2.0)}, DistanceM: 7}}}
	encoded, _ := proto.Marshal(response)
	text, _ := protojson.Marshal(response)
	server, err := Start(Answer{Proto: encoded, JSON: text})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Stop() })
	conn, err := client.Dial(server.GRPC, client.Credentials{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })

	for _, caller := range []*system.LBS{
		system.NewLBS([]*grpc.ClientConn{conn}),
		system.NewJSONLBS(system.JSONOptions{Address: server.HTTP, Connections: 1}),
		system.NewJSONLBS(system.JSONOptions{Address: server.HTTP, Connections: 1, Gzip: true}),
	} {
		answer, err := caller.Ask(t.Context(), &workload.Query{K: 10}, true)
		if err != nil || len(answer.Hits) != 1 || answer.Hits[0].DistanceM != 7 {
			t.Errorf("%s: %+v, %v", caller.Traits().Name, answer.Hits, err)
		}
	}
}
