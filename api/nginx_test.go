//go:build integration

package api_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"lbs/api"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/internal/testkit/modeltest"
)

// nginxConfig surrounds a location, with 2 s for nginx's minute.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen %s;
    proxy_read_timeout 2s;
    %s
  }
}`

// documented returns the block that docs/operations.md shows.
func documented(t *testing.T) string {
	text, err := os.ReadFile("../docs/operations.md")
	modeltest.Must(t, err)
	_, rest, _ := strings.Cut(string(text), "```nginx")
	block, _, _ := strings.Cut(rest, "```")
	return block
}

func behindNginx(t *testing.T, server *apitest.Server, location string) (url string) {
	folder, address := t.TempDir(), freeAddress(t)
	before, after, found := strings.Cut(location, "http://127.0.0.1:8080")
	if !found {
		t.Fatalf("the block passes nothing to lbs: %s", location)
	}
	modeltest.Must(t, os.WriteFile(filepath.Join(folder, "nginx.conf"), fmt.Appendf(nil, nginxConfig, address, before+server.URL+after), 0o600))
	nginx := exec.CommandContext(t.Context(), "nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = t.Output()
	modeltest.Must(t, nginx.Start())
	t.Cleanup(func() { _ = nginx.Wait() })
	awaitListening(t, address)
	return "http://" + address
}

func TestOnlyAServerWithKeysAnswersThroughNginx(t *testing.T) {
	keyless := apitest.Start(t, modeltest.Memory(t), api.Config{})
	for _, location := range []string{documented(t), "location / { proxy_pass http://127.0.0.1:8080; }"} {
		proxy := &apitest.Server{URL: behindNginx(t, keyless, location)}
		for _, route := range []string{"POST /v1/refresh", "GET /v1/track"} {
			if got, reply := proxy.Do(t, route, "", "Host", "localhost"); got != http.StatusForbidden || !strings.Contains(reply, "--keys") {
				t.Errorf("%s through %s: %d %s", route, location, got, reply)
			}
		}
	}
	proxy := &apitest.Server{URL: behindNginx(t, crowd(t, 1, 0, func(*api.Config) {}), documented(t))}
	largest := strings.Repeat(" ", 4<<20-2) + "{}"
	if got, reply := proxy.Do(t, "POST /v1/resources:upsert", largest, admin.Headers()...); got != http.StatusOK {
		t.Errorf("the largest body: %d %s", got, reply)
	}
}

// Pings come at the caller's timeout if that is short. The second case shows that nginx would hang up without them.
func TestPingsKeepASocketOpenThroughNginx(t *testing.T) {
	for pings, lasts := range map[time.Duration]bool{500 * time.Millisecond: true, time.Hour: false} {
		t.Run(pings.String(), func(t *testing.T) {
			t.Parallel()
			server := crowd(t, 1, 0, func(c *api.Config) { c.Limits.CallerTimeout = pings })
			socket, _, err := websocket.Dial(t.Context(), behindNginx(t, server, documented(t))+"/v1/track", nil) //nolint:bodyclose // The socket owns it.
			modeltest.Must(t, err)
			defer func() { _ = socket.CloseNow() }()
			for _, message := range []string{`{"key": "` + greedy.Key + `"}`, `{"lat": 31.23, "lon": 121.47}`} {
				modeltest.Must(t, socket.Write(t.Context(), websocket.MessageText, []byte(message)))
			}
			_, _, err = socket.Read(t.Context())
			modeltest.Must(t, err)

			catalogue := lbsv1.NewCatalogueClient(server.Conn())
			sellOut := time.AfterFunc(5*time.Second, func() {
				_, _ = catalogue.SetAvailability(t.Context(), &lbsv1.SetAvailabilityRequest{Id: "0", Available: new(false)})
			})
			defer sellOut.Stop()
			_, news, err := socket.Read(t.Context())
			if strings.Contains(string(news), `"list_changed":true`) != lasts {
				t.Errorf("after a quiet time: %s, %v", news, err)
			}
		})
	}
}
