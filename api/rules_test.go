package api_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"lbs/api"
	"lbs/api/access"
	"lbs/api/internal/apitest"
	"lbs/internal/testkit/modeltest"
)

// leastRoles repeats docs/api.md, and on purpose not by reading the server's own rules.
var leastRoles = map[access.Role][]string{
	access.Anyone:  {"Check", "List", "Watch", "GET /healthz", "GET /readyz", "GET /{$}", "GET /map/", "GET /openapi.json"},
	access.App:     {"Nearby", "BatchNearby", "Count", "Clusters", "Suggest", "Track", "GetResource", "BatchGetResources", "GetCalendar", "RecordEvents", "ServerReflectionInfo"},
	access.Backend: {"GetCell", "GetStatus", "Recommend", "GetDemand", "GetReport", "ListCrossings", "WatchCrossings", "GET /metrics"},
	access.Writer:  {"MoveResources", "StreamMoves", "UpsertFences", "ListFences", "DeleteFences", "UpsertResources", "UpdateResources", "SetAvailability", "ListSoldOut", "DeleteResources", "ImportResources", "SetCalendar", "Reserve", "Release", "ImportCalendar"},
	access.Admin: {
		"ListJoins", "JoinResources", "PartResources", "ExportResources", "Refresh", "ListImports", "UndoImport",
		"ImportEvents", "GetIdentity", "ListIdentities", "ListSharedIds", "CutLink", "ListSessions", "GetProfile", "ErasePerson", "UpdatePeopleSettings",
		"DumpStore", "CheckStore", "ExportEvents",
		"ExportQueries", "GetWatermark", "SetWatermark",
		"UpdateCatalogueSettings", "ExportCalendar", "Evaluate",
		"GET /debug/pprof/", "GET /debug/pprof/profile", "GET /debug/pprof/trace",
	},
}

func leastRole(t *testing.T, name string) access.Role {
	t.Helper()
	for role, names := range leastRoles {
		if slices.Contains(names, name) {
			return role
		}
	}
	t.Fatalf("%s is not in leastRoles: decide who may call it, and say so there, in rules.go and in docs/api.md", name)
	return 0
}

type visitor struct {
	name string
	apitest.Caller
	role     access.Role
	badToken bool
}

var keys = map[access.Role]string{
	access.App: apitest.AppKey, access.Writer: apitest.WriterKey, access.Backend: apitest.BackendKey, access.Admin: apitest.AdminKey,
}

// holders lists the roles that may make a call that needs a role.
var holders = map[access.Role][]access.Role{
	access.App:     {access.App, access.Writer, access.Backend, access.Admin},
	access.Writer:  {access.Writer, access.Admin},
	access.Backend: {access.Backend, access.Admin},
	access.Admin:   {access.Admin},
}

func visitors(t *testing.T) []visitor {
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, jwt.MapClaims{"sub": "alice", "exp": time.Now().Add(time.Hour).Unix()}).
		SignedString(jwt.UnsafeAllowNoneSignatureType)
	modeltest.Must(t, err)
	good := apitest.Token(t, apitest.TokenSecret, "alice", time.Hour)
	all := []visitor{
		{name: "no key"},
		{name: "unknown key", Caller: apitest.Caller{Key: apitest.AdminKey + "x"}},
		{name: "token alone", Caller: apitest.Caller{Token: good}},
		{name: "token as key", Caller: apitest.Caller{Key: good}},
	}
	for role, key := range keys {
		for name, token := range map[string]string{
			"no": "", "good": good, "unsigned": unsigned,
			"expired": apitest.Token(t, apitest.TokenSecret, "alice", -time.Minute),
			"forged":  apitest.Token(t, apitest.TokenSecret+"?", "alice", time.Hour),
		} {
			all = append(all, visitor{role.String() + " key, " + name + " token", apitest.Caller{Key: key, Token: token}, role, name != "no" && name != "good"})
		}
	}
	return all
}

// check takes any code but the two of access to mean that the call got through.
func (v visitor) check(t *testing.T, what string, least access.Role, got codes.Code) {
	t.Helper()
	want := codes.OK
	switch {
	case least == access.Anyone:
	case v.role == access.Anyone:
		want = codes.Unauthenticated
	case !slices.Contains(holders[least], v.role):
		want = codes.PermissionDenied
	case v.badToken:
		want = codes.Unauthenticated
	}
	if got == codes.InvalidArgument || got == codes.NotFound || got == codes.FailedPrecondition {
		got = codes.OK
	}
	if got != want {
		t.Errorf("%s with %s: %v, want %v", what, v.name, got, want)
	}
}

var httpCodes = map[int]codes.Code{
	http.StatusOK: codes.OK, http.StatusBadRequest: codes.InvalidArgument,
	http.StatusUnauthorized: codes.Unauthenticated, http.StatusForbidden: codes.PermissionDenied,
}

func codeOf(httpStatus int) codes.Code {
	if code, known := httpCodes[httpStatus]; known {
		return code
	}
	return codes.Unknown
}

// callEmpty sends one empty message to an RPC of any shape, and returns how the first reply went.
func callEmpty(ctx context.Context, conn *grpc.ClientConn, method string) codes.Code {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err == nil {
		// A refused call fails to send, and the reply says why.
		_, _ = stream.SendMsg(new(emptypb.Empty)), stream.CloseSend()
		err = stream.RecvMsg(new(emptypb.Empty))
	}
	if errors.Is(err, io.EOF) {
		return codes.OK
	}
	return status.Code(err)
}

func TestEveryRPCWithEveryCaller(t *testing.T) {
	server := apitest.Start(t, modeltest.Memory(t), apitest.Guarded(t))
	conn := server.Dial(t)
	for method, ruled := range server.Methods() {
		if !ruled {
			t.Fatalf("%s has no rule in rules.go", method)
		}
		for _, v := range visitors(t) {
			v.check(t, method, leastRole(t, path.Base(method)), callEmpty(v.Context(t.Context()), conn, method))
		}
	}
}

func TestEveryJSONRouteWithEveryCaller(t *testing.T) {
	server := apitest.Start(t, modeltest.Memory(t), apitest.Guarded(t))
	text, err := os.ReadFile("proto/routes.yaml")
	modeltest.Must(t, err)
	rpc, routes := "", 0
	for _, match := range regexp.MustCompile(`selector: \S+\.(\w+)|(\w+): (/\S+)`).FindAllStringSubmatch(string(text), -1) {
		if match[1] != "" {
			rpc = match[1]
			continue
		}
		routes++
		route := strings.ToUpper(match[2]) + " " + match[3]
		for _, v := range visitors(t) {
			got, _ := server.Do(t, route, "{}", v.Headers()...)
			v.check(t, route, leastRole(t, rpc), codeOf(got))
		}
	}
	if routes == 0 || routes != strings.Count(string(text), ": /") {
		t.Fatalf("read only %d routes", routes)
	}
}

func TestEveryOtherRouteWithEveryCaller(t *testing.T) {
	config := apitest.Guarded(t)
	config.Pprof = true
	server := apitest.Start(t, modeltest.Memory(t), config)
	patterns, err := server.Patterns(t.Context())
	modeltest.Must(t, err)
	examples := map[string]string{
		"GET /{$}": "GET /", "GET /map/": "GET /map/main.js",
		"GET /debug/pprof/profile": "GET /debug/pprof/profile?seconds=1", "GET /debug/pprof/trace": "GET /debug/pprof/trace?seconds=0.01",
	}
	for _, pattern := range patterns {
		for _, v := range visitors(t) {
			switch {
			case pattern == "/v1/":
			case strings.Contains(pattern, "/v1/tiles/"):
				got, _ := server.Do(t, strings.Replace(pattern, "{z}/{x}/{y}", "0/0/0.mvt", 1), "", v.Headers()...)
				v.check(t, pattern, leastRole(t, "Clusters"), codeOf(got))
			case pattern == "GET /v1/track":
				v.check(t, pattern, leastRole(t, "Track"), trackOverSocket(t, server, v.Caller, `{"lat": 1, "lon": 2}`))
			case v.Token == "": // These routes are not about a user.
				got, _ := server.Do(t, cmp.Or(examples[pattern], pattern), "", v.Headers()...)
				v.check(t, pattern, leastRole(t, pattern), codeOf(got))
			}
		}
	}
}

// trackOverSocket returns how the bridge answers a first position.
func trackOverSocket(t *testing.T, server *apitest.Server, caller apitest.Caller, position string) codes.Code {
	t.Helper()
	socket, _, err := websocket.Dial(t.Context(), server.URL+"/v1/track", nil) //nolint:bodyclose // The socket owns it.
	modeltest.Must(t, err)
	defer func() { _ = socket.CloseNow() }()
	greeting, err := json.Marshal(map[string]string{"key": caller.Key, "user_token": caller.Token})
	modeltest.Must(t, err)
	modeltest.Must(t, socket.Write(t.Context(), websocket.MessageText, greeting))
	modeltest.Must(t, socket.Write(t.Context(), websocket.MessageText, []byte(position)))
	_, message, err := socket.Read(t.Context())
	modeltest.Must(t, err)
	var reply struct{ Error struct{ Code codes.Code } }
	modeltest.Must(t, json.Unmarshal(message, &reply))
	return reply.Error.Code
}

func TestProfilesAreOptIn(t *testing.T) {
	server := apitest.Start(t, modeltest.Memory(t), api.Config{})
	if got, _ := server.Do(t, "GET /debug/pprof/", ""); got != http.StatusNotFound {
		t.Errorf("status %d", got)
	}
}
