package webhook

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"lbs/index/fence"
	"lbs/internal/layout/crossing"
)

const secret = "whsec_c2VjcmV0IGZvciB0ZXN0cyBvZiB3ZWJob29rcw=="

// receiver notes each post, and answers as told. Its webhook's clock moves only when the test moves it.
type receiver struct {
	*Webhook
	clock time.Time

	mu     sync.Mutex
	bodies []string
	ids    map[string]string // by body
}

func newReceiver(t *testing.T, answer func(w http.ResponseWriter, body string)) *receiver {
	r := &receiver{clock: time.Now(), ids: map[string]string{}}
	verifier, err := standard.NewWebhook(secret)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if err := verifier.VerifyIgnoringTimestamp(body, request.Header); err != nil || request.URL.Path != "/hook" {
			t.Errorf("a post to %s: %v", request.URL.Path, err)
		}
		defer answer(w, string(body))
		r.mu.Lock()
		defer r.mu.Unlock()
		id := request.Header.Get("webhook-id")
		if earlier, again := r.ids[string(body)]; again && earlier != id {
			t.Errorf("%s came as %s and as %s", body, earlier, id)
		}
		r.ids[string(body)] = id
		r.bodies = append(r.bodies, string(body))
	}))
	t.Cleanup(server.Close)
	r.Webhook, err = New(server.URL+"/hook", secret, func(c *fence.Crossing) []byte { return fmt.Append(nil, c.Mover, c.Time) })
	if err != nil {
		t.Fatal(err)
	}
	r.span = time.Hour
	r.now = func() time.Time { return r.clock }
	return r
}

func (r *receiver) crossing(mover string, number int64) fence.Crossing {
	return fence.Crossing{Crossing: crossing.Crossing{Mover: mover, Time: number}, Stored: r.clock}
}

func TestARefusalHoldsBackOnlyThatMover(t *testing.T) {
	refusing := true
	r := newReceiver(t, func(w http.ResponseWriter, body string) {
		if refusing && body == "a1" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	left := r.Send(t.Context(), []fence.Crossing{r.crossing("a", 1), r.crossing("b", 1), r.crossing("a", 2), r.crossing("b", 2)})
	left = r.Send(t.Context(), left) // too soon
	refusing = false
	r.clock = r.clock.Add(leastWait)
	left = r.Send(t.Context(), left)
	slices.SortStableFunc(r.bodies, func(a, b string) int { return strings.Compare(a[:1], b[:1]) })
	if want := []string{"a1", "a1", "a2", "b1", "b2"}; len(left) > 0 || !slices.Equal(r.bodies, want) || r.Failures.Load() != 1 {
		t.Errorf("posted %q, want %q; %d are left after %d failures", r.bodies, want, len(left), r.Failures.Load())
	}
}

func TestASlowAnswerHoldsBackOnlyThatMover(t *testing.T) {
	answering := make(chan struct{})
	r := newReceiver(t, func(_ http.ResponseWriter, body string) {
		if body == "a1" {
			<-answering
		}
	})
	r.span = time.Millisecond
	left := []fence.Crossing{r.crossing("a", 1), r.crossing("a", 2)}
	for number := range int64(3) {
		left = append(left, r.crossing("b", number))
		for len(left) > 2 {
			left = r.Send(t.Context(), left)
		}
	}
	close(answering)
	for len(left) > 0 && r.Failures.Load() == 0 {
		left = r.Send(t.Context(), left)
	}
	slices.SortStableFunc(r.bodies, func(a, b string) int { return strings.Compare(a[:1], b[:1]) })
	if want := []string{"a1", "a2", "b0", "b1", "b2"}; !slices.Equal(r.bodies, want) || r.Failures.Load() > 0 {
		t.Errorf("posted %q, want %q, with %d failures", r.bodies, want, r.Failures.Load())
	}
}

func TestManyRetriesDoNotStarveAnotherMover(t *testing.T) {
	r := newReceiver(t, func(w http.ResponseWriter, body string) {
		if body != "good1" {
			w.WriteHeader(http.StatusNotFound)
		}
	})
	const refused = 6 * connections
	var left []fence.Crossing
	for i := range refused {
		left = append(left, r.crossing(fmt.Sprint(i, "-"), 1))
	}
	left = append(left, r.crossing("good", 1))
	for range refused/connections + 1 {
		left = r.Send(t.Context(), left)
		r.clock = r.clock.Add(leastWait)
	}
	if len(left) != refused {
		t.Errorf("%d are left, want %d", len(left), refused)
	}
}

func TestARedirectIsAFailureThatIsRetriedForADay(t *testing.T) {
	r := newReceiver(t, func(w http.ResponseWriter, _ string) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	began := r.clock
	for left := []fence.Crossing{r.crossing("a", 1)}; len(left) > 0 && r.clock.Sub(began) < 2*retryFor; {
		r.clock = r.clock.Add(time.Minute)
		left = r.Send(t.Context(), left)
	}
	lasted := r.clock.Sub(began)
	if lasted < retryFor || lasted > retryFor+2*longestWait || r.Abandoned.Load() != 1 || len(r.bodies) < 140 || len(r.bodies) > 160 {
		t.Errorf("%d abandoned after %d posts in %v", r.Abandoned.Load(), len(r.bodies), lasted)
	}
}

func TestADeadReceiverIsNotTriedForEveryMover(t *testing.T) {
	r := newReceiver(t, func(w http.ResponseWriter, _ string) { w.WriteHeader(http.StatusBadGateway) })
	var left []fence.Crossing
	for i := range 1000 {
		left = append(left, r.crossing(fmt.Sprint(i, "-"), 1))
	}
	for range 5 {
		left = r.Send(t.Context(), left)
	}
	if len(left) != 1000 || len(r.bodies) < connections || len(r.bodies) > 2*connections {
		t.Errorf("%d are left after %d posts", len(left), len(r.bodies))
	}
}

func TestABadAddressOrSecretIsRefusedAndNotRepeated(t *testing.T) {
	for _, bad := range [][2]string{{"", secret}, {"hidden.example/x", secret}, {"ftp://hidden.example", secret}, {"http://127.0.0.1", ""}, {"http://127.0.0.1", "hidden!"}} {
		if _, err := New(bad[0], bad[1], nil); err == nil || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%q: %v", bad, err)
		}
	}
}
