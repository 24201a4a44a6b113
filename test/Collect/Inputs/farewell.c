static void (*Farewell)(void);

void remember(void (*Callback)(void)) { Farewell = Callback; }

__attribute__((destructor)) static void leave(void) { Farewell(); }
