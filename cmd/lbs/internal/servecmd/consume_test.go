package servecmd_test

import (
	"context"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"lbs/api/access"
	"lbs/cmd/lbs/internal/servecmd"
	"lbs/internal/testkit/modeltest"
)

func TestConsumeTakesUpNewKeys(t *testing.T) {
	listen := func() net.Listener {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		modeltest.Must(t, err)
		return listener
	}
	silentBroker, metrics := listen(), listen()
	t.Cleanup(func() { _ = silentBroker.Close() })
	modeltest.Must(t, metrics.Close())

	dir := t.TempDir()
	keys := filepath.Join(dir, "keys.txt")
	writeKey := func() string {
		secret := access.NewKey(access.Backend).Secret
		modeltest.Must(t, os.WriteFile(keys, []byte("backend "+secret), 0o600))
		return secret
	}
	awaitAccepted := func(secret string) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+metrics.Addr().String()+"/metrics", nil)
		modeltest.Must(t, err)
		request.Header.Set("Authorization", "Bearer "+secret)
		for range 600 {
			response, err := http.DefaultClient.Do(request)
			if err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
				return
			}
			time.Sleep(50 * time.Millisecond)
		}
		t.Error("the key is refused")
	}

	first := writeKey()
	var consume servecmd.Consume
	_, err := kong.Must(&consume).Parse([]string{
		"--store", filepath.Join(dir, "store"), "--kafka", silentBroker.Addr().String(), "--metrics", metrics.Addr().String(), "--keys", keys,
	})
	modeltest.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- consume.Run(ctx) }()
	awaitAccepted(first)
	awaitAccepted(writeKey())
	stop()
	modeltest.Must(t, <-ended)
}
