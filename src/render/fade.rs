//! Times the fade from one picture to the next.

/// A fade lasts as long as the previous picture was shown, up to a limit. Pictures that change in every frame are
/// therefore shown at once, and so is a picture that is drawn with no time passing.
pub struct Fade {
    max_seconds: f64,
    seconds: f64,
    elapsed: f64,
    frame_seconds: f64,
}

impl Fade {
    pub fn new(max_seconds: f64) -> Self {
        Self { max_seconds, seconds: 0.0, elapsed: 0.0, frame_seconds: 0.0 }
    }

    /// Begins the fade to a new picture, before `advance` is called for its first frame.
    pub fn restart(&mut self) {
        self.seconds = self.elapsed.min(self.max_seconds);
        self.elapsed = 0.0;
    }

    /// Like `restart`, when `advance` has already been called for the picture's first frame.
    pub fn restart_in_this_frame(&mut self) {
        self.elapsed -= self.frame_seconds;
        self.restart();
        self.elapsed = self.frame_seconds;
    }

    pub fn finish(&mut self) {
        self.seconds = 0.0;
    }

    pub fn advance(&mut self, seconds: f64) {
        self.elapsed += seconds;
        self.frame_seconds = seconds;
    }

    /// Returns how far the fade has got, from 0 to 1.
    pub fn progress(&self) -> f32 {
        if self.elapsed < self.seconds { (self.elapsed / self.seconds) as f32 } else { 1.0 }
    }
}
