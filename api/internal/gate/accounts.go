package gate

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/access"
	"lbs/api/internal/admission"
)

// account is what the holders of one key hold and have spent, together.
type account struct {
	// public says that anyone may have the key, so that it gets the stricter limits.
	public  bool
	revoked atomic.Bool

	calls, streams *admission.Places
	// others is for HTTP requests that are no RPC, such as for metrics.
	others *admission.Places
	memory admission.Memory
	// turns and lane are its shares of the cores, and atWork is what it has taken of both. See cpu.go.
	turns, lane *semaphore.Weighted
	atWork      atomic.Int64
	// The allowances are nil unless the key is public.
	requestBytes *admission.Allowance
	events       eventAllowance
}

// accounts finds the account of a key. The keys can be replaced while it is in use.
type accounts struct {
	limits Limits
	// Each role has its own places, so that phones cannot crowd out a sell-out.
	roles                   map[access.Role]rolePlaces
	maxInFlight, maxStreams int
	// strangers is for the calls that need no key.
	strangers *account
	// owner is the key of Server.Conn.
	owner access.Key

	replacing sync.Mutex
	current   atomic.Pointer[keyring]
}

type rolePlaces struct{ calls, streams *admission.Places }

type keyring struct {
	*access.Keyring
	byGrant map[*access.Grant]*account
	byKey   map[access.Key]*account // with no rates
}

func newAccounts(config *Config) *accounts {
	a := &accounts{
		limits: config.Limits, maxInFlight: config.MaxInFlight, maxStreams: config.MaxStreams,
		roles: map[access.Role]rolePlaces{}, owner: access.NewKey(access.Admin),
	}
	for role := access.Writer; role <= access.Admin; role++ {
		a.roles[role] = rolePlaces{admission.NewPlaces(a.maxInFlight, nil), admission.NewPlaces(a.maxStreams, nil)}
	}
	a.strangers = a.open(access.Anyone)
	a.current.Store(new(keyring))
	a.replace(config.Keys)
	return a
}

func (a *accounts) open(role access.Role) *account {
	opened := &account{
		public:  role == access.App || role == access.Anyone,
		calls:   admission.NewPlaces(a.maxInFlight, a.roles[role].calls),
		streams: admission.NewPlaces(a.maxStreams, a.roles[role].streams),
		others:  admission.NewPlaces(a.maxInFlight, nil),
		turns:   semaphore.NewWeighted(int64(a.limits.SearchCores)),
		lane:    semaphore.NewWeighted(int64(a.limits.SearchCores)),
	}
	if opened.public {
		opened.memory.Limit = a.limits.HeldBytes
		opened.requestBytes = admission.NewAllowance(a.limits.RequestBytesRate, time.Second)
		opened.events = newEventAllowance(a.limits, 1)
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
	all := append([]access.Key{a.owner}, keys...)
	old := a.current.Load()
	next := &keyring{Keyring: access.NewKeyring(nil), byGrant: map[*access.Grant]*account{}, byKey: map[access.Key]*account{}}
	// With no keys, every caller gets the owner's grant.
	if len(keys) > 0 {
		next.Keyring = access.NewKeyring(all)
	}
	for _, key := range all {
		key.Rate = 0
		kept := old.byKey[key]
		if kept == nil {
			kept = a.open(key.Role)
		}
		share := 1.0
		if keysOfRole[key.Role] > 1 {
			share = a.limits.KeyShare
		}
		kept.calls.SetLimit(int(math.Ceil(share * float64(a.maxInFlight))))
		kept.streams.SetLimit(int(math.Ceil(share * float64(a.maxStreams))))
		grant, _ := next.Find([]string{"Bearer " + key.Secret}) // A secret that no header can carry is never asked for.
		next.byGrant[grant] = kept
		next.byKey[key] = kept
	}
	a.current.Store(next)
	for key, gone := range old.byKey {
		if next.byKey[key] == nil {
			gone.revoked.Store(true)
		}
	}
}

// authorize finds a request's key, which must include a role.
func (a *accounts) authorize(authorization []string, least access.Role) (*access.Grant, *account, error) {
	ring := a.current.Load()
	grant, err := ring.Find(authorization)
	if err != nil {
		return nil, nil, err
	}
	if !grant.Role.Includes(least) {
		return nil, nil, status.Errorf(codes.PermissionDenied, "this needs the role %s, and the key's is %s", least, grant.Role)
	}
	return grant, ring.byGrant[grant], nil
}

// total adds up something over every account.
func (a *accounts) total(of func(*account) int64) func() float64 {
	return func() float64 {
		sum := of(a.strangers)
		for _, each := range a.current.Load().byKey {
			sum += of(each)
		}
		return float64(sum)
	}
}

// RoleOf returns the role of the key in an Authorization header, or access.Anyone if it is unknown.
func (g *Gate) RoleOf(authorization []string) access.Role {
	grant, err := g.accounts.current.Load().Find(authorization)
	if err != nil {
		return access.Anyone
	}
	return grant.Role
}

// OwnerKey returns an admin key that only this process knows.
func (g *Gate) OwnerKey() string { return g.accounts.owner.Secret }

// SetKeys replaces the keys. The streams of a key that is gone end at their next message.
func (g *Gate) SetKeys(keys []access.Key) error {
	if len(keys) == 0 || g.keyless {
		return errors.New("a running server cannot change between having keys and having none")
	}
	g.accounts.replace(keys)
	return nil
}
