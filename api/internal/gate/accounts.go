package gate

import (
	"crypto/sha256"
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/access"
	"lbs/api/internal/admission"
)

var (
	errNoKey      = status.Error(codes.Unauthenticated, "a key is required: send the header Authorization: Bearer KEY, or pass --key")
	errUnknownKey = status.Error(codes.Unauthenticated, "the key is not one of this server's")
)

// account is what the holders of one key may do, hold and have spent, together.
type account struct {
	role access.Role
	// public says that anyone may have the key, so that it gets the stricter limits.
	public   bool
	revoked  atomic.Bool
	callRate atomic.Pointer[rate.Limiter] // nil for no limit

	calls, streams *admission.Places
	// others is for HTTP requests that are no RPC, such as for metrics.
	others *admission.Places
	memory admission.Memory
	cpu    *keyCPU
	// The allowances are nil unless the key is public.
	requestBytes *admission.Allowance
	events       eventAllowance
}

// allow spends one call of the key's rate.
func (a *account) allow(now time.Time) bool {
	limiter := a.callRate.Load()
	return limiter == nil || limiter.AllowN(now, 1)
}

// wouldAllow is allow, but spends nothing.
func (a *account) wouldAllow(now time.Time) bool {
	limiter := a.callRate.Load()
	return limiter == nil || limiter.TokensAt(now) >= 1
}

// accounts finds the account of a key. The keys can be replaced while it is in use.
type accounts struct {
	config *Config
	// Each role has its own places, so that phones cannot crowd out a sell-out.
	roles map[access.Role]rolePlaces
	// strangers is for the calls that need no key.
	strangers *account
	// owner is a key that only this process knows. With no other keys, every caller gets its account.
	owner        access.Key
	ownerAccount *account

	replacing sync.Mutex
	current   atomic.Pointer[keyring]
}

type rolePlaces struct{ calls, streams *admission.Places }

// keyring has accounts by a hash of their secret, so that the time of a lookup tells nothing of it.
type keyring map[[sha256.Size]byte]*account

func hashOf(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }

func newAccounts(config *Config) *accounts {
	a := &accounts{config: config, roles: map[access.Role]rolePlaces{}, owner: access.NewKey(access.Admin)}
	for role := access.Writer; role <= access.Admin; role++ {
		a.roles[role] = rolePlaces{admission.NewPlaces(config.MaxInFlight, nil), admission.NewPlaces(config.MaxStreams, nil)}
	}
	a.strangers = a.open(access.Anyone)
	a.ownerAccount = a.open(access.Admin)
	a.current.Store(&keyring{hashOf(a.owner.Secret): a.ownerAccount})
	a.replace(config.Keys)
	return a
}

func (a *accounts) open(role access.Role) *account {
	config := a.config
	opened := &account{
		role:    role,
		public:  role == access.App || role == access.Anyone,
		calls:   admission.NewPlaces(config.MaxInFlight, a.roles[role].calls),
		streams: admission.NewPlaces(config.MaxStreams, a.roles[role].streams),
		others:  admission.NewPlaces(config.MaxInFlight, nil),
		cpu:     newKeyCPU(int64(config.Limits.SearchCores)),
	}
	if opened.public {
		opened.memory.Limit = config.Limits.HeldBytes
		opened.requestBytes = admission.NewAllowance(config.Limits.RequestBytesRate, time.Second)
		opened.events = newEventAllowance(config.Limits, 1)
	}
	return opened
}

// replace keeps the accounts of the keys that stay, and revokes the others.
func (a *accounts) replace(keys []access.Key) {
	a.replacing.Lock()
	defer a.replacing.Unlock()
	keysOfRole := map[access.Role]int{}
	for _, key := range keys {
		keysOfRole[key.Role]++
	}
	old, next := *a.current.Load(), keyring{}
	for _, key := range append([]access.Key{a.owner}, keys...) {
		kept := old[hashOf(key.Secret)]
		if kept == nil || kept.role != key.Role {
			kept = a.open(key.Role)
		}
		share := 1.0
		if keysOfRole[key.Role] > 1 {
			share = a.config.Limits.KeyShare
		}
		kept.calls.SetLimit(int(math.Ceil(share * float64(a.config.MaxInFlight))))
		kept.streams.SetLimit(int(math.Ceil(share * float64(a.config.MaxStreams))))
		kept.callRate.Store(key.NewLimiter())
		next[hashOf(key.Secret)] = kept
	}
	a.current.Store(&next)
	for hash, before := range old {
		if next[hash] != before {
			before.revoked.Store(true)
		}
	}
}

// authorize finds the account of a request's key, whose role must include another.
func (g *Gate) authorize(authorization string, least access.Role) (*account, error) {
	if g.Keyless() {
		return g.accounts.ownerAccount, nil
	}
	scheme, secret, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "bearer") {
		return nil, errNoKey
	}
	found := (*g.accounts.current.Load())[hashOf(strings.TrimSpace(secret))]
	if found == nil {
		return nil, errUnknownKey
	}
	if !found.role.Includes(least) {
		return nil, status.Errorf(codes.PermissionDenied, "this needs the role %s, and the key's is %s", least, found.role)
	}
	return found, nil
}

// total adds up something over every account.
func (a *accounts) total(of func(*account) int64) func() float64 {
	return func() float64 {
		sum := of(a.strangers)
		for _, each := range *a.current.Load() {
			sum += of(each)
		}
		return float64(sum)
	}
}

// IsSecret reports whether an Authorization header holds a key that must not be made public.
func (g *Gate) IsSecret(authorization string) bool {
	found, err := g.authorize(authorization, access.App)
	return err == nil && !found.public && !g.Keyless()
}

// OwnerKey returns an admin key that only this process knows.
func (g *Gate) OwnerKey() string { return g.accounts.owner.Secret }

// SetKeys replaces the keys. The streams of a key that is gone end at their next message.
func (g *Gate) SetKeys(keys []access.Key) error {
	if len(keys) == 0 || g.Keyless() {
		return errors.New("a running server cannot change between having keys and having none")
	}
	g.accounts.replace(keys)
	return nil
}
