// Package mappage serves the map: static files that call the JSON routes as any client would.
//
// They are plain JavaScript modules, with no build step. In static, state.js says
// what the page shows, and main.js joins the parts: panel (controls, lists and
// details), stage (the map) and server (calls, each of which runs as a job).
// .ci/lint/javascript.sh checks their types, and .ci/integration/30-browser.sh
// tests them in Chromium and Firefox.
package mappage

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

//go:embed static
var embedded embed.FS

// Settings are what the page learns from its server. Anyone may read them.
type Settings struct {
	BaseMap string   `json:"base_map"`
	Credit  string   `json:"credit"`
	Users   []string `json:"users,omitempty"`
}

// plainHost keeps a host from adding to the policy that it is written into.
var plainHost = regexp.MustCompile(`^[A-Za-z0-9.:-]+$`)

// Origin returns where a base map's images come from, which is nowhere if there is none.
func Origin(baseMap string) (string, error) {
	if baseMap == "" {
		return "", nil
	}
	rest := baseMap
	for _, placeholder := range []string{"{z}", "{x}", "{y}"} {
		if !strings.Contains(rest, placeholder) {
			return "", errors.New("the URL lacks " + placeholder + "; write it as in https://tiles.example.com/{z}/{x}/{y}.png")
		}
		rest = strings.ReplaceAll(rest, placeholder, "")
	}
	if strings.ContainsAny(rest, "{}") {
		return "", errors.New("only {z}, {x} and {y} are filled in; write any other part of the URL out")
	}
	u, err := url.Parse(baseMap)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || !plainHost.MatchString(u.Host) {
		return "", errors.New("the URL must start with http:// or https:// and a host name")
	}
	return u.Scheme + "://" + u.Host, nil
}

// New returns the handler of / and of /map/.
func New(settings Settings) (http.Handler, error) {
	images, originErr := Origin(settings.BaseMap)
	document, jsonErr := json.Marshal(settings)
	files, filesErr := fs.Sub(embedded, "static")
	if err := errors.Join(originErr, jsonErr, filesErr); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(files))
	mux.Handle("/map/", http.StripPrefix("/map", http.FileServerFS(files)))
	mux.HandleFunc("/map/settings.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document) // The browser has gone.
	})
	// The page may hold an admin key, so it runs only its own scripts and sits in nobody's frame.
	policy := "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; img-src 'self' " + images
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	}), nil
}
