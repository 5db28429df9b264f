// Package access says who a caller is: a key with a role, and perhaps a signed-in user.
package access

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/time/rate"
)

// The headers, or gRPC metadata, that carry credentials.
const (
	KeyHeader   = "authorization"
	TokenHeader = "x-user-token"
)

const (
	minSecretBytes = 16
	// defaultAppRate is for all the phones that share a key together.
	defaultAppRate = 10_000
)

// Key is one line of a keys file.
type Key struct {
	Role   Role
	Secret string
	// Rate is in calls a second. Zero means 10,000 for an app key, and no limit for others.
	Rate float64
}

// NewKey returns a key with a random secret.
func NewKey(role Role) Key { return Key{Role: role, Secret: rand.Text()} }

// NewLimiter returns a limiter of the key's rate, or nil if it has none.
func (k Key) NewLimiter() *rate.Limiter {
	switch {
	case k.Rate > 0:
		return newLimiter(k.Rate)
	case k.Role == App:
		return newLimiter(defaultAppRate)
	}
	return nil
}

// newLimiter lets a second's worth of calls come at once.
func newLimiter(perSecond float64) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(perSecond), int(min(math.Ceil(perSecond), math.MaxInt32)))
}

// ReadKeys reads lines of ROLE SECRET [RATE]. A word that starts with # begins a comment.
func ReadKeys(r io.Reader) ([]Key, error) {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	var keys []Key
	lines := map[string]int{}
	for i, line := range strings.Split(string(text), "\n") {
		words := strings.Fields(line)
		if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
			words = words[:comment]
		}
		if len(words) == 0 {
			continue
		}
		key, err := parseKey(words)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		if earlier := lines[key.Secret]; earlier > 0 {
			return nil, fmt.Errorf("line %d: the secret is that of line %d", i+1, earlier)
		}
		keys, lines[key.Secret] = append(keys, key), i+1
	}
	if len(keys) == 0 {
		return nil, errors.New("there are no keys in it; `lbs key admin` prints a line to add")
	}
	return keys, nil
}

func parseKey(words []string) (key Key, err error) {
	if len(words) < 2 || len(words) > 3 {
		return key, errors.New("write ROLE SECRET, and optionally a rate in calls a second")
	}
	if err := key.Role.UnmarshalText([]byte(words[0])); err != nil {
		return key, err
	}
	if key.Secret = words[1]; len(key.Secret) < minSecretBytes {
		return key, fmt.Errorf("the secret is shorter than %d characters; `lbs key %s` makes one", minSecretBytes, key.Role)
	}
	if strings.ContainsFunc(key.Secret, func(c rune) bool { return c < '!' || c > '~' || c == '"' || c == '\'' }) {
		return key, errors.New("the secret must be printable ASCII, without quotes")
	}
	if len(words) == 3 {
		if key.Rate, err = strconv.ParseFloat(words[2], 64); err != nil || !(key.Rate > 0) || math.IsInf(key.Rate, 0) {
			return key, errors.New("the rate must be a number of calls a second, above 0")
		}
	}
	return key, nil
}
