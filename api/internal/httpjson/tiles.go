package httpjson

import (
	"net/http"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"lbs/api/access"
	"lbs/api/internal/vectortile"
	"lbs/api/lbsv1"
)

// tileRoutes serve Search.Clusters as vector tiles.
func (s *Server) tileRoutes(handler *rpcHandler) []Route {
	handler.hasGet = true
	handler.view = tileView{}
	const path = " /v1/tiles/{z}/{x}/{y}"
	keyed := s.keyFromURL(handler)
	return []Route{{http.MethodGet + path, access.Anyone, keyed}, {http.MethodPost + path, access.Anyone, keyed}}
}

type tileView struct{}

func tileOf(r *http.Request) (vectortile.Tile, error) {
	return vectortile.Parse(r.PathValue("z"), r.PathValue("x"), r.PathValue("y"))
}

func (tileView) narrow(r *http.Request, request proto.Message) error {
	tile, err := tileOf(r)
	if err != nil {
		return err
	}
	return tile.Narrow(request.(*lbsv1.ClustersRequest))
}

func (tileView) fill(r *http.Request, _ proto.Message, reply *Reply, answer []byte) error {
	tile, err := tileOf(r)
	if err != nil {
		return err
	}
	var response lbsv1.ClustersResponse
	if err := proto.Unmarshal(answer, &response); err != nil {
		return err
	}
	data, err := tile.Encode(response.Clusters)
	reply.SetFile(vectortile.ContentType, data)
	return err
}

// keyFromURL lets key=SECRET stand for the Authorization header, which many map
// libraries cannot set. URLs are logged, so it takes only an app key.
func (s *Server) keyFromURL(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if !query.Has("key") {
			next.ServeHTTP(w, r)
			return
		}
		authorization := "Bearer " + query.Get("key")
		if s.gate.IsSecret(authorization) {
			s.refuse(w, status.Error(codes.PermissionDenied, "only an app key may be in a URL; send any other in the Authorization header"))
			return
		}
		// The rest is left as it was written, so that a bad parameter is still reported.
		var rest []string
		for pair := range strings.SplitSeq(r.URL.RawQuery, "&") {
			if !strings.HasPrefix(pair, "key=") {
				rest = append(rest, pair)
			}
		}
		r = r.Clone(r.Context())
		r.URL.RawQuery = strings.Join(rest, "&")
		r.Header.Set("Authorization", authorization)
		next.ServeHTTP(w, r)
	})
}
