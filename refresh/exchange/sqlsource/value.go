package sqlsource

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"
	mssql "github.com/microsoft/go-mssqldb"

	"lbs/grid/geometry"
)

// wallClock has no zone, as a DATETIME has none: the reader's Options.Timezone applies.
const wallClock = "2006-01-02 15:04:05.999999999"

// speller writes values as a mapper reads them.
type speller struct {
	dialect *dialect
	arrays  *pgtype.Map
}

func (s *speller) text(value any, sqlType string) (string, error) {
	switch value := value.(type) {
	case nil:
		return "", nil
	case time.Time:
		return timeText(value, sqlType), nil
	case float32:
		return strconv.FormatFloat(float64(value), 'f', -1, 32), nil
	case float64:
		if sqlType == "FLOAT4" || sqlType == "REAL" {
			return s.text(float32(value), sqlType)
		}
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	case []byte:
		return s.bytesText(value, sqlType)
	case string:
		if s.dialect == postgres && strings.HasPrefix(sqlType, "_") {
			return s.arrayText(value)
		}
	}
	return fmt.Sprint(value), nil
}

func hasZone(sqlType string) bool { return sqlType == "TIMESTAMPTZ" || sqlType == "DATETIMEOFFSET" }

func timeText(t time.Time, sqlType string) string {
	switch {
	case sqlType == "TIME":
		return t.Format(time.TimeOnly)
	case t.IsZero(): // MySQL's 0000-00-00
		return ""
	case sqlType == "DATE":
		return t.Format(time.DateOnly)
	case hasZone(sqlType):
		return t.UTC().Format(time.RFC3339Nano)
	}
	return t.Format(wallClock)
}

func (s *speller) bytesText(value []byte, sqlType string) (string, error) {
	switch {
	case sqlType == "GEOMETRY" && s.dialect == mySQL && len(value) > sridBytes:
		srid := binary.LittleEndian.Uint32(value)
		return hex.EncodeToString(geometry.WithSRID(value[sridBytes:], srid)), nil
	case sqlType == "GEOMETRY" || sqlType == "GEOGRAPHY":
		return "", fmt.Errorf("select a %s as text, with STAsText()", sqlType)
	case sqlType == "BIT":
		return new(big.Int).SetBytes(value).String(), nil
	case sqlType == "UNIQUEIDENTIFIER":
		var id mssql.UniqueIdentifier
		err := id.Scan(value)
		return id.String(), err
	case sqlType == "BYTEA" || strings.HasSuffix(sqlType, "BINARY") || !utf8.Valid(value):
		return hex.EncodeToString(value), nil
	}
	return string(value), nil
}

// MySQL's geometry is a little-endian SRID and then WKB.
const sridBytes = 4

// arrayText turns PostgreSQL's {a,"b,c"} into JSON.
func (s *speller) arrayText(literal string) (string, error) {
	var items []*string
	if err := s.arrays.Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(literal), &items); err != nil || len(items) == 0 {
		return "", err
	}
	encoded, err := json.Marshal(items)
	return string(encoded), err
}
