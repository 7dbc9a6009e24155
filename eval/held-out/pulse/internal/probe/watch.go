package probe

import (
	"context"
	"hash/fnv"
	"time"

	"example.com/pulse/internal/config"
)

var slots = make(chan struct{}, 16)

// stagger spreads the first probes over the interval, so that they do not all start at once.
func stagger(name string, interval time.Duration) time.Duration {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return time.Duration(hash.Sum64() % uint64(interval))
}

func Watch(ctx context.Context, target config.Target, report func(Result)) {
	interval := time.Duration(target.Seconds) * time.Second
	timer := time.NewTimer(stagger(target.Name, interval))
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			slots <- struct{}{}
			report(Once(target))
			<-slots
			timer.Reset(interval)
		}
	}
}
