package peers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"lbs/bench/internal/system"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
)

// tile38HTTP is Tile38 asked for JSON, on the same port. It closes the connection after each answer.
type tile38HTTP struct {
	*system.Endpoint
	peer *Tile38
}

// OverHTTP returns t as a browser would reach it.
func (t *Tile38) OverHTTP() system.System {
	options := t.client.Options()
	return &tile38HTTP{system.NewEndpoint(options.Addr, options.PoolSize), t}
}

// Traits implements System.
func (t *tile38HTTP) Traits() system.Traits {
	traits := t.peer.Traits()
	traits.Name += " HTTP"
	traits.Kinds = []workload.Kind{workload.Nearest}
	return traits
}

// Ask implements System.
func (t *tile38HTTP) Ask(ctx context.Context, q *workload.Query, keep bool) (verify.Answer, error) {
	command := strings.TrimSpace(fmt.Sprintln(t.peer.nearby(q)...))
	path := "/" + strings.ReplaceAll(command, " ", "+")
	if !keep {
		return verify.Answer{}, t.Call(ctx, http.MethodGet, path, "", nil)
	}
	var reply struct {
		Err    string
		Fields []string
		Hashes []struct{ Fields []any }
	}
	if err := t.Call(ctx, http.MethodGet, path, "", &reply); err != nil {
		return verify.Answer{}, err
	}
	if reply.Err != "" {
		return verify.Answer{}, errors.New(reply.Err)
	}
	at := slices.Index(reply.Fields, bodyField)
	bodies := make([]string, len(reply.Hashes))
	for i, item := range reply.Hashes {
		if at >= 0 && at < len(item.Fields) {
			bodies[i], _ = item.Fields[at].(string) // A missing one fails to decode.
		}
	}
	return system.Listed(hitsFromBase64(q, bodies))
}
