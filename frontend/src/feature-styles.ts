// A module of its own, because Vite hoists a glob above the base styles that it must follow.
import.meta.glob("./styles/*.css", { eager: true });
