package httpjson_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"lbs/api"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/internal/testkit/modeltest"
)

// reaches reports, for each transport, whether an admin's request with a header gets through.
func reaches(t *testing.T, server *apitest.Server, header string) map[string]bool {
	admin := apitest.Caller{Key: apitest.AdminKey}
	got := map[string]bool{}
	for _, route := range []string{"GET /v1/status", "GET /metrics", "GET /"} {
		code, _ := server.Do(t, route, "", append(admin.Headers(), header, "x")...)
		got[route] = code != http.StatusForbidden
	}
	socket, _, err := websocket.Dial(t.Context(), server.URL+"/v1/track", &websocket.DialOptions{HTTPHeader: http.Header{header: {"x"}}}) //nolint:bodyclose // The socket owns it.
	got["WebSocket"] = err == nil
	if err == nil {
		modeltest.Must(t, socket.CloseNow())
	}
	ctx := metadata.AppendToOutgoingContext(admin.Context(t.Context()), header, "x")
	_, err = lbsv1.NewCatalogueClient(server.Dial(t)).GetStatus(ctx, new(lbsv1.GetStatusRequest))
	got["gRPC"] = status.Code(err) != codes.PermissionDenied
	return got
}

func TestOnlyAServerWithKeysAnswersThroughAProxy(t *testing.T) {
	keyless := apitest.Start(t, modeltest.Memory(t), api.Config{})
	guarded := apitest.Start(t, modeltest.Memory(t), apitest.Guarded(t))
	for header, direct := range map[string]bool{
		"X-Request-Id": true, "X-Forwarded-For": false, "X-Forwarded-Proto": false, "Forwarded": false, "Via": false, "X-Real-IP": false,
	} {
		withKeys := reaches(t, guarded, header)
		for transport, without := range reaches(t, keyless, header) {
			if without != direct || !withKeys[transport] {
				t.Errorf("%s with %s gets through: %v without keys, %v with", transport, header, without, withKeys[transport])
			}
		}
	}

	conn, err := net.Dial("tcp", strings.TrimPrefix(keyless.URL, "http://"))
	modeltest.Must(t, err)
	defer func() { modeltest.Must(t, conn.Close()) }()
	_, err = io.WriteString(conn, "GET /v1/status HTTP/1.0\r\nHost: 127.0.0.1:8080\r\nConnection: close\r\n\r\n")
	modeltest.Must(t, err)
	if line, _ := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(line, "403") {
		t.Errorf("as nginx asks with a bare proxy_pass: %s", line)
	}
}

func TestTextThatIsNotUTF8IsRefusedWithItsCause(t *testing.T) {
	server := apitest.Start(t, modeltest.Memory(t), api.Config{})
	const gbk = "\xbe\xc6\xb5\xea"
	for _, c := range []struct{ route, body, want string }{
		{"POST /v1/resources:upsert", `{"resources": [{"name": "` + gbk + `"}]}`, "not UTF-8 at byte 26"},
		{"POST /v1/resources:upsert", `{"resources": ` + gbk + `}`, "not UTF-8 at byte 15"},
		{"POST /v1/nearby", "\xff\xfe{\x00}\x00", "not UTF-8 at byte 1"},
		{"GET /v1/nearby?%BE%C6=1", "", "UTF-8"},
		{"GET /v1/nearby?q=%BE%C6", "", "UTF-8"},
	} {
		if code, reply := server.Do(t, c.route, c.body); code != http.StatusBadRequest || !strings.Contains(reply, c.want) {
			t.Errorf("%s %q: %d %q", c.route, c.body, code, reply)
		}
	}
	// Notepad and PowerShell begin a file of UTF-8 with this mark, and curl -d calls it a form.
	if code, reply := server.Do(t, "POST /v1/nearby", "\ufeff"+`{"lat": 1, "lon": 2}`, "Content-Type", "application/x-www-form-urlencoded"); code != http.StatusOK {
		t.Errorf("after a byte order mark: %d %s", code, reply)
	}
}
