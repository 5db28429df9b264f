package gate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/index"
	"lbs/index/fence"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/head"
	"lbs/internal/people"
)

// ErrShuttingDown ends a stream that would never finish.
var ErrShuttingDown = status.Error(codes.Unavailable, "the server is shutting down; connect again")

// Status returns what the caller is told of an error.
func (c *Call) Status(err error) *status.Status {
	return status.Convert(toStatus(c.method.name, err, nil))
}

// damageLog keeps one bad row that is often asked for from flooding the log.
var damageLog = rate.Sometimes{Interval: time.Minute}

// toStatus is the one place where errors become gRPC codes. What the store
// said goes to the log, not to the client, unless it is that the disk is full or damaged.
func toStatus(method string, err error, panicked any) error {
	if panicked != nil {
		err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
	}
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	if bad, ok := errors.AsType[*resource.FieldError](err); ok {
		violation := &errdetails.BadRequest_FieldViolation{Field: bad.Field, Description: bad.Reason}
		plain := status.New(codes.InvalidArgument, err.Error())
		if detailed, err := plain.WithDetails(&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{violation}}); err == nil {
			return detailed.Err()
		}
		return plain.Err()
	}
	switch {
	case errors.Is(err, index.ErrNotFound), errors.Is(err, people.ErrUnknown):
		return status.Error(codes.NotFound, err.Error())
	case errors.Is(err, index.ErrSoldOut), errors.Is(err, index.ErrStale):
		return status.Error(codes.Aborted, err.Error())
	case errors.Is(err, store.ErrFull), errors.Is(err, index.ErrBacklog), errors.Is(err, index.ErrTooMuchWork):
		return status.Error(codes.ResourceExhausted, err.Error())
	case errors.Is(err, fence.ErrExpired), errors.Is(err, fence.ErrAhead):
		return status.Error(codes.OutOfRange, err.Error())
	case errors.Is(err, index.ErrNeedsUpgrade), errors.Is(err, head.ErrEmpty):
		return status.Error(codes.FailedPrecondition, err.Error())
	case errors.Is(err, store.ErrDamaged), errors.Is(err, wire.ErrCorrupt):
		damageLog.Do(func() { slog.Error("a request met damage; run lbs check", "method", method, "error", err) })
		return status.Error(codes.DataLoss, err.Error())
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, index.ErrClosed):
		// The follower has logged the outage once; every request need not.
		slog.Debug("the store is unavailable", "method", method, "error", err)
		return status.Error(codes.Unavailable, store.ErrUnavailable.Error())
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	}
	slog.Error("request failed", "method", method, "error", err)
	return status.Error(codes.Internal, "internal error; the server's log has the cause")
}
