use candle_core::{Device, Result, Tensor, Var};

use super::*;
use crate::tests::Tiny;

fn random(rows: usize, columns: usize, seed: u64) -> Tensor {
    let mut rng = fastrand::Rng::with_seed(seed);
    Var::from_vec(
        (0..rows * columns).map(|_| rng.f32() * 2.0 - 1.0).collect(),
        (rows, columns),
        &Device::Cpu,
    )
    .unwrap()
    .into_inner()
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

/// Compares the gradient of a random projection of `f` with a central difference along a random direction.
#[track_caller]
fn assert_differentiates(inputs: &[&Tensor], f: impl Fn() -> Result<Tensor>) {
    let loss = || {
        let out = f().unwrap();
        (&out * random(out.dim(0).unwrap(), out.dim(1).unwrap(), 9).detach())
            .unwrap()
            .sum_all()
            .unwrap()
    };
    let gradients = loss().backward().unwrap();
    for (index, input) in inputs.iter().enumerate() {
        let direction = values(&random(1, input.elem_count(), 10));
        let moved = |step: f32| {
            update(input, |values| {
                values
                    .iter_mut()
                    .zip(&direction)
                    .for_each(|(value, along)| *value += step * along)
            })
            .unwrap();
            loss().to_scalar::<f32>().unwrap()
        };
        let (difference, _) = ((moved(0.004) - moved(-0.008)) / 0.008, moved(0.004));
        let slope = litlabel_core::dot(&values(gradients.get(input).unwrap()), &direction);
        assert!(
            (slope - difference).abs() < 0.01 + 0.02 * slope.abs(),
            "input {index}: {slope}, not {difference}"
        );
    }
}

#[test]
fn every_operations_gradient_agrees_with_a_finite_difference() {
    let (lengths, [a, b, c]) = (
        Lengths(vec![1, 37, 5]),
        [1, 2, 3].map(|seed| random(43, 12, seed)),
    );
    let vector = |width, seed| {
        Var::from_tensor(&random(1, width, seed).flatten_all().unwrap())
            .unwrap()
            .into_inner()
    };
    let (weight, bias, scale, shift) = (
        random(70, 12, 4),
        vector(70, 5),
        vector(12, 6),
        vector(12, 7),
    );
    assert_differentiates(&[&a, &weight, &bias], || linear(&a, &weight, &bias));
    assert_differentiates(&[&a, &scale, &shift], || {
        layer_norm(&a, &scale, &shift, 1e-12)
    });
    assert_differentiates(&[&a], || gelu(&(&a * 3.0)?));
    assert_differentiates(&[&a], || Dropout::new(0.3, 1).apply(&a));
    assert_differentiates(&[&a, &b, &c], || {
        attention([&a, &b, &c], &lengths, 3, &mut Dropout::new(0.3, 1))
    });
    assert_differentiates(&[&a, &b], || {
        attention_shares([&a, &b], &lengths, 3)? * 30.0
    });
    assert_differentiates(&[&a, &b], || pool(&a, &b, &lengths));
}

#[test]
fn dropout_drops_its_share_and_follows_its_seed() {
    let ones = Tensor::ones((200, 200), candle_core::DType::F32, &Device::Cpu).unwrap();
    let dropped = |seed| values(&Dropout::new(0.2, seed).apply(&ones).unwrap());
    let (first, second) = (dropped(1), dropped(2));
    let share = |both: &dyn Fn(usize) -> bool| {
        (1..40_000).filter(|&place| both(place)).count() as f32 / 40_000.0
    };
    assert!(first.iter().all(|&value| value == 0.0 || value == 1.25) && first == dropped(1));
    assert!((share(&|place| first[place] == 0.0) - 0.2).abs() < 0.01);
    assert!((share(&|place| first[place] + second[place] == 0.0) - 0.04).abs() < 0.005);
    assert!((share(&|place| first[place] + first[place - 1] == 0.0) - 0.04).abs() < 0.005);
}

#[test]
fn the_trainable_pass_is_the_tuned_one_and_every_variable_has_a_gradient() {
    let tiny = Tiny::new();
    let (model, texts) = (
        tiny.open(),
        [vec![2, 4, 5, 3], vec![2, 3], [6, 7, 8].repeat(9)],
    );
    let parameters = Backbone(&model).parameters().unwrap();
    let forward = || Backbone(&model).forward(&parameters, &texts, &mut Dropout::new(0.0, 0));
    let tuned = model.token_vectors(&texts).unwrap();
    assert!(
        tuned.len() == 33 * 84
            && values(&forward().unwrap())
                .iter()
                .zip(&tuned)
                .all(|(a, b)| (a - b).abs() < 1e-4)
    );

    let gradients = forward()
        .unwrap()
        .sqr()
        .unwrap()
        .sum_all()
        .unwrap()
        .backward()
        .unwrap();
    assert_eq!(parameters.0.len(), 5 + 2 * 16);
    for (name, tensor) in &parameters.0 {
        assert!(
            values(gradients.get(tensor).expect(name))
                .iter()
                .any(|&slope| slope != 0.0),
            "{name}"
        );
    }
    assert_differentiates(
        &[parameters
            .get("encoder.layer.0.attention.self.value.bias")
            .unwrap()],
        forward,
    );
}

#[test]
fn the_code_for_gpus_gives_the_same_gradients() {
    let (tiny, texts) = (
        Tiny::new(),
        [vec![2, 4, 5, 3], vec![2, 3], [6, 7, 8].repeat(9)],
    );
    let parameters = Backbone(&tiny.open()).parameters().unwrap();
    let [own, composed] = [crate::Device::default(), crate::Device::simulated()].map(|device| {
        let model = tiny.open_on(device, crate::Precision::F32);
        let out = Backbone(&model)
            .forward(&parameters, &texts, &mut Dropout::new(0.0, 0))
            .unwrap();
        (out * random(33, 84, 9).detach())
            .unwrap()
            .sum_all()
            .unwrap()
            .backward()
            .unwrap()
    });
    for (name, tensor) in &parameters.0 {
        let [own, composed] =
            [&own, &composed].map(|gradients| values(gradients.get(tensor).expect(name)));
        let largest = own
            .iter()
            .fold(1.0_f32, |largest, slope| largest.max(slope.abs()));
        assert!(
            own.iter()
                .zip(composed)
                .all(|(a, b)| (a - b).abs() < 2e-3 * largest),
            "{name}"
        );
    }
}
