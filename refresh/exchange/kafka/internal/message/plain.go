package message

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"lbs/refresh/exchange/kafka/internal/debezium"
)

// directions is what a plain object says beside its resource.
type directions struct {
	ttl time.Duration
	// observed is when the resource was seen, if the message says.
	observed time.Time
	// position orders the messages of one id, by the field that orderedBy names.
	orderedBy, position string
	// rough is as an arrival's.
	rough bool
}

// takeDirections reads those of a plain object, and removes the ones that are
// no attributes.
func (r *Resources) takeDirections(decoded *debezium.Record) (d directions, err error) {
	if decoded.Source != nil || decoded.Op == debezium.Tombstone {
		return d, nil
	}
	row := decoded.Row
	rewritten := row["__deleted"] != nil
	d.ttl, err = readTTL(cmp.Or(text(row["ttl"]), text(row["ttl_s"])))
	if err != nil {
		return d, err
	}
	maps.DeleteFunc(row, func(name string, _ any) bool {
		return name == "deleted" || name == "ttl" || name == "ttl_s" || strings.HasPrefix(name, "__")
	})
	if rewritten && decoded.Op == debezium.Delete {
		// Its columns are zeros that stand for what the database did not send.
		return d, nil
	}
	err = r.readOrder(decoded, &d)
	d.rough = d.rough || rewritten
	return d, err
}

func readTTL(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	ttl, err := time.ParseDuration(text)
	if err != nil {
		ttl, err = time.ParseDuration(text + "s")
	}
	if err != nil || ttl <= 0 {
		return 0, fmt.Errorf("ttl: %.40q is neither seconds above 0 nor a duration such as 30m", text)
	}
	return ttl, nil
}

// readOrder takes the position from version, or else observed_at, or else updated_at.
func (r *Resources) readOrder(decoded *debezium.Record, d *directions) (err error) {
	row := decoded.Row
	if observed := text(row["observed_at"]); observed != "" {
		d.observed, err = r.mapper.Time(observed)
		if err != nil {
			return fmt.Errorf("observed_at: %w", err)
		}
	}
	if n, err := strconv.ParseInt(text(row["version"]), 10, 64); err == nil {
		d.place("version", n)
	} else if !d.observed.IsZero() {
		d.place("time", d.observed.UnixMicro())
	} else if updated, err := r.mapper.Time(text(row["updated_at"])); err == nil {
		d.place("time", updated.UnixMicro())
		// A database's now() is when the transaction began, not when it got its turn at the row.
		d.rough = decoded.FromTable
	}
	if d.observed.IsZero() {
		return nil
	}
	// A position is compared with stored ones, so only the expiry takes a DATETIME's zone.
	observed, err := r.settleCount(text(row["observed_at"]), decoded)
	if err == nil {
		d.observed, err = r.mapper.Time(observed)
	}
	return err
}

// place sets a position whose bytes sort as the signed number does.
func (d *directions) place(field string, n int64) {
	d.orderedBy = field
	d.position = string(binary.BigEndian.AppendUint64(nil, uint64(n)^1<<63))
}
