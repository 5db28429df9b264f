package httpjson

import (
	"net/http"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"lbs/api/lbsv1"
)

// view is the form in which a route shows an RPC: JSON, or a vector tile.
type view interface {
	// narrow adds to a request what its path says.
	narrow(r *http.Request, request proto.Message) error
	// fill makes a reply of the encoded answer to a request.
	fill(r *http.Request, request proto.Message, reply *Reply, answer []byte) error
}

// jsonView writes one type of answer. JSON has zero values written out, but
// for a caller that asks for a few fields those would undo the saving.
type jsonView struct{ whole, sparse *Writer }

func newJSONView(answer protoreflect.MessageDescriptor) jsonView {
	resource := new(lbsv1.Resource).ProtoReflect().Descriptor().FullName()
	return jsonView{NewWriter(answer), NewWriter(answer, resource)}
}

func (jsonView) narrow(*http.Request, proto.Message) error { return nil }

func (v jsonView) fill(_ *http.Request, request proto.Message, reply *Reply, answer []byte) error {
	return reply.SetJSON(v.writerFor(request), answer)
}

func (v jsonView) writerFor(request proto.Message) *Writer {
	if namesFields(request) {
		return v.sparse
	}
	return v.whole
}

// namesFields reports whether each of a request's queries asks for only some fields.
func namesFields(request proto.Message) bool {
	switch request := request.(type) {
	case interface{ GetFields() []string }:
		return len(request.GetFields()) > 0
	case interface{ GetQuery() *lbsv1.NearbyRequest }:
		return namesFields(request.GetQuery())
	case *lbsv1.BatchNearbyRequest:
		wantsAll := func(query *lbsv1.NearbyRequest) bool { return len(query.Fields) == 0 }
		return !slices.ContainsFunc(request.Queries, wantsAll)
	}
	return false
}
