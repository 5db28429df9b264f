package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/index/event"
)

const (
	maxTokenBytes   = 4 << 10
	defaultUserRate = 50
	defaultLeeway   = time.Minute
	// remembered is how many tokens need no second check of their signature.
	remembered = 20_000
	// rememberedFor is how long, since a key can be withdrawn.
	rememberedFor = time.Minute
)

// ErrTokenExpired ends a call whose user token has run out.
var ErrTokenExpired = status.Error(codes.Unauthenticated, "the user token has expired")

// TokenOptions say which user tokens to trust. Set one of Secret, PublicKey and JWKS.
type TokenOptions struct {
	// Secret verifies HS256, HS384 and HS512.
	Secret string
	// PublicKey is RSA, ECDSA or Ed25519 keys in PEM, or a certificate of one.
	PublicKey []byte
	// JWKS is the URL of a JSON Web Key Set. It is fetched every five minutes,
	// and when a token names a key that it lacks.
	JWKS string
	// Leeway is how far ahead a token's nbf may be, for clocks that differ. The default is a minute.
	Leeway time.Duration
	// Issuer, if set, must be the token's.
	Issuer string
	// Audience is this service's name, which a token's aud must have. JWKS needs
	// it. Without it, only tokens that have no aud are trusted.
	Audience string
	// Rate limits each user's calls a second, so that one cannot spend the
	// whole rate of an app key. The default is 50.
	Rate float64
}

// User is the subject of a verified token.
type User struct {
	ID      string
	Expires time.Time
	limiter *rate.Limiter
}

// Allow spends one call of the user's rate.
func (u *User) Allow(now time.Time) bool { return u.limiter.AllowN(now, 1) }

// Tokens verifies user tokens, which are JWTs. It is safe for concurrent use.
type Tokens struct {
	parser   *jwt.Parser
	audience string
	keys     atomic.Pointer[jwt.Keyfunc]
	stop     context.CancelFunc
	rate     float64
	verified *otter.Cache[string, verdict]
	limiters *otter.Cache[string, *rate.Limiter]
}

// verdict is a token's user, and when and by which keys the token was checked.
type verdict struct {
	user *User
	at   time.Time
	keys *jwt.Keyfunc
}

// NewTokens returns a verifier. One with a JWKS fetches it until Close.
func NewTokens(options TokenOptions) (*Tokens, error) {
	ctx, stop := context.WithCancel(context.Background())
	find, methods, err := verification(ctx, options)
	if err != nil {
		stop()
		return nil, err
	}
	checks := []jwt.ParserOption{
		jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithIssuer(options.Issuer),
		// The parser allows it on exp too, but Verify does not.
		jwt.WithLeeway(cmp.Or(options.Leeway, defaultLeeway)),
	}
	if options.Audience != "" {
		checks = append(checks, jwt.WithAudience(options.Audience))
	}
	t := &Tokens{
		parser: jwt.NewParser(checks...), audience: options.Audience, stop: stop, rate: cmp.Or(options.Rate, defaultUserRate),
		verified: otter.Must(&otter.Options[string, verdict]{MaximumSize: remembered}),
		limiters: otter.Must(&otter.Options[string, *rate.Limiter]{MaximumSize: remembered}),
	}
	t.keys.Store(&find)
	return t, nil
}

// SetPublicKey replaces TokenOptions.PublicKey. Tokens of the old key are refused from then on.
func (t *Tokens) SetPublicKey(pem []byte) error {
	find, err := publicKeys(pem)
	if err == nil {
		t.keys.Store(&find)
	}
	return err
}

// Close stops the fetching of a JWKS.
func (t *Tokens) Close() { t.stop() }

// Verify returns a token's user, or an Unauthenticated status. A nil *Tokens trusts none.
func (t *Tokens) Verify(token string, now time.Time) (*User, error) {
	if t == nil {
		return nil, status.Error(codes.Unauthenticated, "this server cannot check user tokens: it has no secret, public key or JWKS for them")
	}
	keys := t.keys.Load()
	known, _ := t.verified.GetIfPresent(token)
	if known.keys != keys || now.Sub(known.at) > rememberedFor {
		user, err := t.parse(token, *keys)
		if errors.Is(err, jwt.ErrTokenExpired) {
			return nil, ErrTokenExpired
		}
		if err != nil {
			return nil, status.Errorf(codes.Unauthenticated, "the user token is refused: %v", err)
		}
		known = verdict{user, now, keys}
		t.verified.Set(token, known)
	}
	if !now.Before(known.user.Expires) {
		return nil, ErrTokenExpired
	}
	return known.user, nil
}

func (t *Tokens) parse(token string, find jwt.Keyfunc) (*User, error) {
	if len(token) > maxTokenBytes {
		return nil, fmt.Errorf("it is longer than %d bytes", maxTokenBytes)
	}
	claims := jwt.MapClaims{}
	if _, err := t.parser.ParseWithClaims(token, claims, find); err != nil {
		return nil, err
	}
	// RFC 7519, 4.1.3. The parser checks aud only against an audience that it is given.
	if _, has := claims["aud"]; has && t.audience == "" {
		return nil, errors.New("it has an aud claim, and this server has been given no audience to compare it with")
	}
	// Ids are trimmed when stored, so " alice" would be alice.
	subject, _ := claims["sub"].(string)
	if event.IsPlaceholder(subject) || subject != strings.TrimSpace(subject) {
		return nil, errors.New("its sub claim must be a user id")
	}
	expires, _ := claims.GetExpirationTime() // The parser has required one.
	limiter, _ := t.limiters.SetIfAbsent(subject, newLimiter(t.rate))
	return &User{ID: subject, Expires: expires.Time, limiter: limiter}, nil
}
