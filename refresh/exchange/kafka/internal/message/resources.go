package message

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index/resource"
	"lbs/internal/layout/mask"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka/internal/debezium"
)

// Resources reads the records of one resource topic, each partition's in order.
// It is not safe for concurrent use.
type Resources struct {
	decoder
	table[resource.Resource]
	// placeless reads a row without a position, given a stand-in for one.
	placeless *input.Mapper[resource.Resource]
	idColumn  string // as the options name it
	source    string
	ttl       time.Duration

	// keyIsNoID is set while rows come with ids other than their keys.
	keyIsNoID bool
}

var (
	standInNames  = []string{"lbs stand-in north", "lbs stand-in east"}
	standInValues = []string{"1", "1"}
)

// NewResources returns a reader that maps columns as a file's would. A
// resource that gives no expiry lives for ttl, unless that is zero.
func NewResources(options input.Options, ttl time.Duration) (*Resources, error) {
	mapper, err := input.NewResourceMapper(options)
	if err != nil {
		return nil, err
	}
	r := &Resources{
		table: table[resource.Resource]{mapper: mapper}, decoder: newDecoder(),
		idColumn: options.Map["id"], source: options.Source, ttl: ttl,
	}
	r.placeless, err = input.NewResourceMapper(remapped(options, map[string]string{"lat": standInNames[0], "lon": standInNames[1], "position": ""}))
	return r, err
}

// Read returns nil for a record that changes nothing.
func (r *Resources) Read(record *kgo.Record) (*Change, error) {
	decoded, err := r.decode(record)
	if err != nil || decoded.Op == debezium.Nothing {
		return nil, err
	}
	d, err := r.takeDirections(&decoded)
	if err != nil {
		return nil, err
	}
	row, err := r.columns(decoded.Row)
	if err != nil {
		return nil, err
	}
	named, err := r.identify(&decoded, &row)
	if err != nil {
		return nil, err
	}
	id := input.SourceID(r.source, named.id)
	a := arrive(record, &decoded, &d)
	a.digest = hash(fmt.Sprint(decoded.Op, row.values))
	if decoded.Removes() {
		a.removes = true
		a.claims = decoded.FromTable
		return newChange(id, a, named.remove), (&resource.Resource{ID: id}).Validate()
	}
	u, err := r.update(&decoded, &row, id)
	if err != nil {
		return nil, err
	}
	if ttl := cmp.Or(d.ttl, r.ttl); ttl > 0 && u.given.ExpiresAt.IsZero() {
		u.given.ExpiresAt = cmp.Or(d.observed, record.Timestamp).Add(ttl).UTC()
		u.named = append(u.named, part{field: "expires_at"})
	}
	a.patch = u.patch
	a.claims = !u.patch
	change := newChange(u.given.ID, a, u.apply)
	change.Partial = u.patch || len(u.withheld) > 0
	if !change.Partial {
		change.Sets = mask.Whole
	}
	return change, u.given.Validate()
}

// arrive says where a record stands in Kafka and in its source.
func arrive(record *kgo.Record, decoded *debezium.Record, d *directions) arrival {
	a := arrival{version: version{
		partition: hashPartition(record.Topic, record.Partition),
		owner:     hash(record.Topic),
		offset:    record.Offset,
		sent:      record.Timestamp.UnixMilli(),
	}}
	source := decoded.Source
	if source == nil {
		a.source = hash(d.orderedBy)
		a.position = d.position
		a.rough = d.rough
		return a
	}
	a.source = hash(source.Connector)
	a.table = hash(source.Table)
	a.position = source.Position
	a.ceiling = source.Ceiling
	a.changed = source.Millis
	a.provisional = source.Snapshot && source.Connector == debezium.PostgreSQL
	return a
}

func hash(text string) uint32 { return uint32(xxhash.Sum64String(text)) }

func hashPartition(topic string, partition int32) uint32 {
	return hash(fmt.Sprint(topic, "/", partition))
}

// update maps a row that adds or changes a resource.
func (r *Resources) update(decoded *debezium.Record, row *columns, id string) (u *update, err error) {
	if err := r.settle(row, decoded); err != nil {
		return nil, err
	}
	u = &update{patch: decoded.Op == debezium.Patch || decoded.Source == nil && id != "" && !row.placed()}
	placeless := u.patch && !row.placed()
	for i, field := range row.fields {
		p := part{field, row.names[i]}
		if row.values[i] != debezium.Unavailable {
			u.named = append(u.named, p)
			continue
		}
		row.values[i] = ""
		u.withheld = append(u.withheld, p)
		placeless = placeless || isPosition(field)
	}
	u.needsCurrent = u.patch || placeless
	if placeless {
		u.given, err = r.placeless.Convert(slices.Concat(row.names, standInNames), slices.Concat(row.values, standInValues))
	} else {
		u.given, err = r.mapper.Convert(row.names, row.values)
	}
	u.standsAlone = placeless && decoded.Source == nil && u.given.Area != nil
	u.given.ID = cmp.Or(id, u.given.ID)
	return u, err
}
