package httpjson

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

const (
	// leastGzipBytes leaves plain what fits in one packet anyway.
	leastGzipBytes = 1 << 10
	// keptBytes is the largest buffer worth keeping for another reply.
	keptBytes = 512 << 10
)

// Reply is an answer on its way out.
type Reply struct {
	// Private keeps it out of shared caches.
	Private bool

	contentType []string
	plain       []byte
	zipped      bytes.Buffer
}

var (
	replies = sync.Pool{New: func() any { return new(Reply) }}
	zippers = sync.Pool{New: func() any {
		zipper, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
		return zipper
	}}
)

// NewReply returns an empty reply, which lasts until Recycle.
func NewReply() *Reply { return replies.Get().(*Reply) }

// Recycle keeps the reply's buffers for another.
func (r *Reply) Recycle() {
	if cap(r.plain) <= keptBytes {
		r.zipped.Reset()
		replies.Put(r)
	}
}

// SetJSON makes the reply the JSON of an encoded message.
func (r *Reply) SetJSON(w *Writer, message []byte) (err error) {
	r.contentType = jsonType
	r.plain, err = w.Append(r.plain[:0], message)
	return err
}

// SetFile makes the reply something other than JSON.
func (r *Reply) SetFile(contentType string, data []byte) {
	r.contentType = []string{contentType}
	r.plain = append(r.plain[:0], data...)
}

// Compress puts the reply in gzip, if that is worth it and the request's headers allow it.
func (r *Reply) Compress(request http.Header) error {
	if len(r.plain) < leastGzipBytes || !acceptsGzip(request["Accept-Encoding"]) {
		return nil
	}
	zipper := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zipper)
	zipper.Reset(&r.zipped)
	if _, err := zipper.Write(r.plain); err != nil {
		return err
	}
	return zipper.Close()
}

// Len returns the bytes that the reply holds.
func (r *Reply) Len() int { return len(r.plain) + r.zipped.Len() }

// Header values that every reply shares, and nothing modifies.
var (
	jsonType   = []string{"application/json"}
	gzipCoding = []string{"gzip"}
	private    = []string{"private"}
	vary       = []string{"Accept-Encoding, Accept-Language, Authorization, X-User-Token"}
)

// Send writes the reply.
func (r *Reply) Send(w http.ResponseWriter) error {
	header := w.Header()
	body := r.plain
	if r.zipped.Len() > 0 {
		body = r.zipped.Bytes()
		header["Content-Encoding"] = gzipCoding
	}
	if r.Private {
		header["Cache-Control"] = private
	}
	header["Vary"] = append(vary[:1:1], header["Vary"]...)
	header["Content-Type"] = r.contentType
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	_, err := w.Write(body)
	return err
}

func acceptsGzip(accepted []string) bool {
	for _, line := range accepted {
		for item := range strings.SplitSeq(line, ",") {
			coding, weight, _ := strings.Cut(item, ";")
			if strings.EqualFold(strings.TrimSpace(coding), "gzip") {
				// A weight of zero, as in gzip;q=0.0, is a refusal.
				return weight == "" || strings.ContainsAny(weight, "123456789")
			}
		}
	}
	return false
}

// Decompressed returns a request's body without its Content-Encoding.
func Decompressed(r *http.Request) (io.Reader, error) {
	switch coding := strings.ToLower(r.Header.Get("Content-Encoding")); coding {
	case "", "identity":
		return r.Body, nil
	case "gzip":
		return gzip.NewReader(r.Body)
	default:
		return nil, fmt.Errorf("the Content-Encoding %q is not gzip", coding)
	}
}

var timeoutUnits = map[byte]time.Duration{
	'H': time.Hour, 'M': time.Minute, 'S': time.Second, 'm': time.Millisecond, 'u': time.Microsecond, 'n': time.Nanosecond,
}

// ParseTimeout reads a Grpc-Timeout header such as 200m, which must not be empty.
func ParseTimeout(text string) (time.Duration, error) {
	unit := timeoutUnits[text[len(text)-1]]
	count, err := strconv.ParseUint(text[:len(text)-1], 10, 63)
	if err != nil || unit == 0 {
		return 0, fmt.Errorf("the Grpc-Timeout %q is not a number and a unit, as in 200m or 2S", text)
	}
	count = min(count, uint64(math.MaxInt64/unit))
	return time.Duration(count) * unit, nil
}
